#include "planner/subqueries/set_calls.h"

#include <algorithm>

#include "planner/algebra/shapes.h"

namespace freshet::planner {
namespace {

/// The innermost calls of a Project, which one Expand makes.
class Round {
 public:
  Round(const Context& context, size_t width) : context_(context), width_(width) {}

  bool empty() const { return calls_.empty(); }

  /// Takes the innermost calls out of `expr`, and says whether there was any.
  bool take_calls(Expr& expr) {
    bool found = false;
    for (Expr& argument : expr.arguments) found |= take_calls(argument);
    if (found && (expr.kind == Expr::Kind::Case || expr.kind == Expr::Kind::Coalesce) && expr.type.id != TypeId::Bool) {
      throw Error(sqlstate::kFeatureNotSupported, fmt::format("set-returning functions are not allowed in {}",
                                                              expr.kind == Expr::Kind::Case ? "CASE" : "COALESCE"))
          .with_hint("Move the function to a LATERAL item of FROM.");
    }
    if (found || !is_subquery(context_, expr, Subquery::Kind::SetCall)) return found;
    const auto is_same = [&](const Expr& other) {
      return other.index == expr.index && other.arguments == expr.arguments;
    };
    const auto same = std::ranges::find_if(calls_, is_same);
    const size_t column = width_ + columns_of_calls({calls_.begin(), same}) + expr.value.as<int32_t>();
    const Expr result = Expr::column(static_cast<uint32_t>(column), {.type = expr.type});
    if (same == calls_.end()) calls_.push_back(std::move(expr));
    expr = result;
    return true;
  }

  /// The columns of `rows`, and then those of each call.
  Node expand_over(Node rows) && {
    std::vector<Expr> arguments;
    std::vector<plan::Expand::Call> calls;
    for (Expr& call : calls_) {
      calls.push_back({{context_.subqueries[call.index].function},
                       positions_from(width_ + arguments.size(), call.arguments.size())});
      std::ranges::move(call.arguments, std::back_inserter(arguments));
    }
    const size_t count = arguments.size();
    rows = expand(append_columns(std::move(rows), std::move(arguments)), std::move(calls));
    return first_columns(move_to_end(std::move(rows), width_, count), width_ + columns_of_calls(calls_));
  }

 private:
  size_t columns_of_calls(std::span<const Expr> calls) const {
    size_t count = 0;
    for (const Expr& call : calls) count += context_.subqueries[call.index].function->columns.size();
    return count;
  }

  const Context& context_;
  size_t width_;
  std::vector<Expr> calls_;
};

void expand_under(const Context& context, plan::Project& op, Node& input) {
  while (true) {
    Round round(context, input.schema.size());
    for (Expr& column : op.columns) round.take_calls(column);
    if (round.empty()) return;
    input = std::move(round).expand_over(std::move(input));
  }
}

bool needs_input(const std::vector<Expr>& row) {
  return std::ranges::any_of(
      row, [](const Expr& item) { return has_kind(item, Expr::Kind::Subquery) || has_kind(item, Expr::Kind::Outer); });
}

Node spread_rows(const Context& context, plan::Values& op, const Schema& schema) {
  std::vector<Node> parts;
  for (std::vector<Expr>& row : op.rows) {
    if (needs_input(row)) {
      expand_set_calls(context, parts.emplace_back(project(unit_row(), std::move(row))));
      continue;
    }
    if (parts.empty() || as<plan::Values>(parts.back()) == nullptr) parts.push_back(values({}, schema));
    as<plan::Values>(parts.back())->rows.push_back(std::move(row));
  }
  Node rows = parts.size() == 1 ? std::move(parts[0]) : union_all(std::move(parts));
  rows.schema = schema;
  return rows;
}

}  // namespace

void expand_set_calls(const Context& context, Node& root) {
  bottom_up(root, [&](Node& node) {
    if (auto* op = as<plan::Project>(node)) expand_under(context, *op, node.inputs[0]);
    if (auto* op = as<plan::Values>(node); op != nullptr && std::ranges::any_of(op->rows, needs_input)) {
      node = spread_rows(context, *op, node.schema);
    }
  });
}

}  // namespace freshet::planner
