#include "planner/subqueries/subquery.h"

#include <algorithm>

#include "common/archive.h"
#include "functions/registry.h"
#include "planner/algebra/limits.h"
#include "planner/algebra/shapes.h"
#include "planner/binder/context.h"
#include "planner/subqueries/set_calls.h"

namespace freshet::planner {
namespace {

bool fails_only_by_overflow(const Expr& call) {
  if (!is_call(call, "$cast"))
    return is_call(call, "+") || is_call(call, "-") || is_call(call, "*") || is_call(call, "abs");
  const Cast* cast = find_cast(call.arguments[0].type.id, call.type.id);
  return cast != nullptr && cast->context == CastContext::Implicit;
}

bool keeps_row_count(const Node& node) {
  const auto* sort = as<plan::Sort>(node);
  return as<plan::Project>(node) != nullptr || (sort != nullptr && !sort->limit && !sort->offset);
}

}  // namespace

Expr add_subquery(Context& context, Subquery subquery, std::vector<Expr> arguments, Type type) {
  check_plan_size(subquery.rows);
  expand_set_calls(context, subquery.rows);
  std::string form;
  Writer writer(form);
  writer(subquery.kind, subquery.rows, subquery.test);
  if (subquery.function != nullptr) writer(subquery.function->name, subquery.function->parameters);
  // Two that call random() are two, however alike.
  for_each_expression_below(subquery.rows, [&](const Expr& expr) {
    if (is_volatile(expr)) writer(context.subqueries.size());
  });
  const auto [entry, is_new] = context.subquery_numbers.emplace(std::move(form), context.subqueries.size());
  Expr expr{.kind = Expr::Kind::Subquery,
            .type = type,
            .nullable = subquery.kind != Subquery::Kind::Exists,
            .index = entry->second,
            .arguments = std::move(arguments)};
  if (!is_new) return expr;
  subquery.fails_readily = plan_fails_readily(context, subquery.rows) ||
                           (subquery.kind == Subquery::Kind::Scalar && !has_at_most_one_row(subquery.rows));
  context.subqueries.push_back(std::move(subquery));
  return expr;
}

Node lateral_join(Context& context, plan::Join::Kind kind, Node left, Node right, std::vector<Expr> arguments,
                  Expr condition) {
  if (kind == plan::Join::Kind::Left) {
    // The condition moves into the right side, where it decides just as well which rows match.
    const size_t width = left.schema.size();
    plan::walk(condition, [&](Expr& part) {
      if (part.kind == Expr::Kind::Column && part.index >= width) {
        part.index -= static_cast<uint32_t>(width);
      } else if (part.kind == Expr::Kind::Column || part.kind == Expr::Kind::Outer) {
        part = capture(arguments, part);
      }
    });
    right = filter(std::move(right), std::exchange(condition, boolean(true)));
  }
  Node stand_in = values({}, right.schema);
  Expr link = add_subquery(context, {.kind = Subquery::Kind::Lateral, .rows = std::move(right)}, std::move(arguments),
                           TypeId::Bool);
  return filter(join(kind, std::move(left), std::move(stand_in), std::move(link)), std::move(condition));
}

Expr outer_value(size_t index, const Expr& value) {
  // Always nullable, since grouping sets may yet put NULLs in a column that has none.
  return {.kind = Expr::Kind::Outer, .type = value.type, .index = static_cast<uint32_t>(index)};
}

Expr capture(std::vector<Expr>& arguments, Expr value) {
  const auto index = static_cast<size_t>(std::ranges::find(arguments, value) - arguments.begin());
  if (index == arguments.size()) arguments.push_back(std::move(value));
  return outer_value(index, arguments[index]);
}

bool has_kind(const Expr& expr, Expr::Kind kind) {
  return expr.kind == kind || std::ranges::any_of(expr.arguments, [&](const Expr& e) { return has_kind(e, kind); });
}

bool is_correlated(Node& rows) {
  bool found = false;
  for_each_expression(rows, [&](const Expr& expr) { found |= has_kind(expr, Expr::Kind::Outer); });
  return found || std::ranges::any_of(rows.inputs, is_correlated);
}

bool is_subquery(const Context& context, const Expr& expr, Subquery::Kind kind) {
  return expr.kind == Expr::Kind::Subquery && context.subqueries[expr.index].kind == kind;
}

bool fails_readily(const Context& context, const Expr& expr) {
  if (expr.kind == Expr::Kind::Subquery && context.subqueries[expr.index].fails_readily) return true;
  if (expr.kind == Expr::Kind::Call && expr.function->can_fail && !fails_only_by_overflow(expr)) return true;
  return std::ranges::any_of(expr.arguments, [&](const Expr& e) { return fails_readily(context, e); });
}

bool plan_fails_readily(const Context& context, Node& rows) {
  bool found = false;
  bottom_up(rows, [&](Node& node) {
    // A recursion might never end for a value that nobody asked about.
    found |= as<plan::Recursive>(node) != nullptr;
    for_each_expression(node, [&](const Expr& expr) { found |= fails_readily(context, expr); });
  });
  return found;
}

bool has_one_row(const Node& rows) {
  if (keeps_row_count(rows)) return has_one_row(rows.inputs[0]);
  const auto* list = as<plan::Values>(rows);
  return list != nullptr ? list->rows.size() == 1 : is_total(rows);
}

bool has_at_most_one_row(const Node& rows) {
  if (const std::optional<int64_t> limit = constant_limit(rows); limit && *limit <= 1) return true;
  if (keeps_row_count(rows) || as<plan::Filter>(rows) != nullptr) return has_at_most_one_row(rows.inputs[0]);
  return has_one_row(rows);
}

Expr instantiate(Expr expr, std::span<const Expr> columns, std::span<const Expr> arguments) {
  if (expr.kind == Expr::Kind::Column) return columns[expr.index];
  if (expr.kind == Expr::Kind::Outer) return arguments[expr.index];
  for (Expr& argument : expr.arguments) {
    argument = instantiate(std::move(argument), columns, arguments);
    expr.nullable |= argument.nullable && expr.kind != Expr::Kind::IsNull;
  }
  return expr;
}

}  // namespace freshet::planner
