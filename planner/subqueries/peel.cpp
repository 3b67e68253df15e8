#include "planner/subqueries/peel.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/expressions/coercion.h"

namespace freshet::planner {
namespace {

/// Inlining a projection copies its expressions, so a stack of them could grow without bound.
constexpr size_t kMaxPeeledSize = 200;

/// Subqueries look small, but each copy of one grows into all that is peeled off it in turn.
bool repeats_subquery(const Peeled& peeled, const plan::Project& op) {
  std::vector<size_t> uses(op.columns.size());
  const auto count = [&](const Expr& part) {
    if (part.kind == Expr::Kind::Column) ++uses[part.index];
  };
  for (const Expr& column : peeled.columns) plan::walk(column, count);
  for (const Expr& condition : peeled.conditions) plan::walk(condition, count);
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i] > 1 && has_kind(op.columns[i], Expr::Kind::Subquery)) return true;
  }
  return false;
}

bool can_inline(const Peeled& peeled, const plan::Project& op) {
  const auto stays_small = [&](const Expr& expr) {
    if (expr.kind == Expr::Kind::Column) return true;
    size_t growth = 0;
    plan::walk(expr, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Column) growth += size_of(op.columns[part.index]) - 1;
    });
    return growth == 0 || size_of(expr) + growth <= kMaxPeeledSize;
  };
  return std::ranges::none_of(op.columns, is_volatile) && std::ranges::all_of(peeled.columns, stays_small) &&
         std::ranges::all_of(peeled.conditions, stays_small) && !repeats_subquery(peeled, op);
}

bool skips_rows(const Node& node) {
  const auto* sort = as<plan::Sort>(node);
  return sort != nullptr ? sort->offset.has_value() : as<plan::TopN>(node)->offset > 0;
}

/// Whether the top of the core makes no difference.
bool is_needless(const Peeled& peeled, Duplicates duplicates) {
  if (const auto* op = as<plan::Sort>(peeled.core); op != nullptr && !op->limit && !op->offset) return true;
  if (duplicates == Duplicates::Count) return false;
  if (const auto* op = as<plan::Aggregate>(peeled.core)) return op->key_count > 0 && op->calls.empty();
  const bool asks_for_any_row = peeled.columns.empty() && peeled.conditions.empty();
  return asks_for_any_row && constant_limit(peeled.core).value_or(0) > 0 && !skips_rows(peeled.core);
}

/// Whether equal values of a type can be told apart, as 1.0 and 1.00 can.
bool has_several_forms(Type type) {
  const TypeId id = element_of(type.id);
  if (id == TypeId::Numeric || id == TypeId::Bpchar) return type.precision == Type::kUnconstrained;
  return is_float(id) || id == TypeId::Interval || id == TypeId::Jsonb;
}

bool is_comparison(const Expr& expr) {
  constexpr std::string_view kNames[] = {"=", "<>", "<", "<=", ">", ">="};
  return std::ranges::any_of(kNames, [&](std::string_view name) { return is_call(expr, name); });
}

/// Integers and floats of different widths compare as they are, but one can only stand for another of its own type.
void widen_sides(Expr& equality) {
  const Type left = equality.arguments[0].type;
  const Type right = equality.arguments[1].type;
  if (left.layout() == right.layout()) return;
  const TypeId wider = (left.width() > right.width() ? left : right).id;
  equality = equal(convert(std::move(equality.arguments[0]), wider), convert(std::move(equality.arguments[1]), wider));
}

class DomainValues {
 public:
  DomainValues(Context& context, std::span<const Expr> arguments) : context_(context), arguments_(arguments) {}

  void restate(Expr& expr, const Expr* parent) {
    if (is_call(expr, "=")) widen_sides(expr);
    // A whole side of an equality is a better value than its parts, since a column may stand for it.
    const bool is_side = parent != nullptr && is_call(*parent, "=") && is_same_for_all_rows(expr);
    if (expr.kind != Expr::Kind::Outer && !is_side) {
      for (Expr& argument : expr.arguments) restate(argument, &expr);
      return;
    }
    Expr value = instantiate(std::move(expr), {}, arguments_);
    const bool form_matters = parent == nullptr || !(is_comparison(*parent) || parent->kind == Expr::Kind::IsNull);
    // Its text keeps the forms apart in the domain.
    if (form_matters && has_several_forms(value.type)) capture(values_, coerce(context_, {value}, TypeId::Text));
    expr = capture(values_, std::move(value));
  }

  std::vector<Expr> take() && { return std::move(values_); }

 private:
  bool is_same_for_all_rows(const Expr& expr) const {
    using enum Expr::Kind;
    return has_kind(expr, Outer) && !has_kind(expr, Column) && !has_kind(expr, Local) && !has_kind(expr, Subquery) &&
           !is_volatile(expr) && !fails_readily(context_, expr);
  }

  Context& context_;
  std::span<const Expr> arguments_;
  std::vector<Expr> values_;
};

}  // namespace

void Peeled::put_back_conditions() { core = filter(std::move(core), conjunction(std::exchange(conditions, {}))); }

Node Peeled::put_back() && {
  put_back_conditions();
  return project(std::move(core), std::move(columns));
}

Peeled peel(Node rows, Duplicates duplicates) {
  std::vector<Expr> columns = columns_of(rows.schema);
  Peeled peeled{.core = std::move(rows), .columns = std::move(columns)};
  for (;; replace_with_input(peeled.core)) {
    if (const auto* op = as<plan::Project>(peeled.core); op != nullptr && can_inline(peeled, *op)) {
      for (Expr& column : peeled.columns) substitute(column, op->columns);
      for (Expr& condition : peeled.conditions) substitute(condition, op->columns);
    } else if (auto* test = as<plan::Filter>(peeled.core)) {
      std::vector<Expr> terms = conjuncts(std::move(test->condition));
      std::ranges::move(peeled.conditions, std::back_inserter(terms));
      peeled.conditions = std::move(terms);
    } else if (!is_needless(peeled, duplicates)) {
      return peeled;
    }
  }
}

std::vector<Expr> domain_values(Context& context, Node& rows, std::span<const Expr> arguments) {
  DomainValues values(context, arguments);
  for_each_expression_below(rows, [&](Expr& expr) { values.restate(expr, nullptr); });
  return std::move(values).take();
}

}  // namespace freshet::planner
