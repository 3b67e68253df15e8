#include "planner/optimizer/conditions/comparison.h"

#include <algorithm>

#include "functions/registry.h"

namespace freshet::planner {
namespace {

using enum Comparison::Kind;

struct Symbol {
  std::string_view name;
  std::string_view inverse;
  std::optional<Comparison::Kind> kind;
};

constexpr Symbol kSymbols[] = {{"=", "<>", Equal},       {"<>", "=", std::nullopt}, {"<", ">=", Less},
                               {"<=", ">", LessOrEqual}, {">", "<=", Greater},      {">=", "<", GreaterOrEqual}};

const Symbol* symbol_of(const Expr& expr) {
  if (expr.kind != Expr::Kind::Call || expr.arguments.size() != 2) return nullptr;
  const auto* found = std::ranges::find(kSymbols, std::string_view(expr.function->name), &Symbol::name);
  return found == std::end(kSymbols) ? nullptr : found;
}

bool share_an_order(TypeId a, TypeId b) {
  return as_parameter(a) == as_parameter(b) || (is_integer(a) && is_integer(b)) || (is_float(a) && is_float(b));
}

/// Whether `test` is `a IS NULL AND b IS NULL`.
bool both_are_null(const Expr& test, const Expr& a, const Expr& b) {
  if (test.kind != Expr::Kind::And || test.arguments.size() != 2) return false;
  const auto tests = [&](size_t i, const Expr& value) {
    return test.arguments[i].kind == Expr::Kind::IsNull && same_value(test.arguments[i].arguments[0], value);
  };
  return (tests(0, a) && tests(1, b)) || (tests(0, b) && tests(1, a));
}

}  // namespace

Comparison Comparison::mirrored() const {
  if (is_equality()) return {kind, right, left};
  if (left_is_less()) return {is_strict() ? Greater : GreaterOrEqual, right, left};
  return {is_strict() ? Less : LessOrEqual, right, left};
}

std::optional<Comparison> as_comparison(const Expr& term) {
  const std::vector<Expr>& sides = term.arguments;
  if (sides.size() != 2) return std::nullopt;
  if (term.kind == Expr::Kind::Coalesce || term.kind == Expr::Kind::Or) {
    const std::optional<Comparison> equal = is_call(sides[0], "=") ? as_comparison(sides[0]) : std::nullopt;
    if (!equal || !both_are_null(sides[1], *equal->left, *equal->right)) return std::nullopt;
    return Comparison{NotDistinct, equal->left, equal->right};
  }
  const Symbol* symbol = symbol_of(term);
  if (symbol == nullptr || !symbol->kind || !share_an_order(sides[0].type.id, sides[1].type.id)) return std::nullopt;
  return Comparison{*symbol->kind, &sides[0], &sides[1]};
}

std::optional<Comparison> as_restriction(const Expr& term) {
  std::optional<Comparison> test = as_comparison(term);
  if (!test || test->kind == NotDistinct) return std::nullopt;
  if (test->left->kind != Expr::Kind::Column) test = test->mirrored();
  if (test->left->kind != Expr::Kind::Column || reads_columns(*test->right) || is_volatile(*test->right)) {
    return std::nullopt;
  }
  return test;
}

std::optional<uint32_t> restricted_column(const Expr& term) {
  if (term.kind != Expr::Kind::Or) {
    const std::optional<Comparison> test = as_restriction(term);
    return test ? std::optional(test->left->index) : std::nullopt;
  }
  const std::optional<uint32_t> column = restricted_column(term.arguments[0]);
  const auto agrees = [&](const Expr& arm) { return restricted_column(arm) == column; };
  return column && std::all_of(term.arguments.begin() + 1, term.arguments.end(), agrees) ? column : std::nullopt;
}

Expr not_distinct(const Expr& left, const Expr& right) {
  return compound(Expr::Kind::Coalesce, TypeId::Bool,
                  {call("=", {left, right}), conjunction({is_null(left), is_null(right)})});
}

bool invert_comparison(Expr& expr) {
  const Symbol* symbol = symbol_of(expr);
  const ScalarFunction* inverse =
      symbol != nullptr ? find_function(symbol->inverse, expr.function->parameters) : nullptr;
  if (inverse != nullptr) expr.function = {inverse};
  return inverse != nullptr;
}

bool same_value(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.index == b.index && a.function == b.function && a.value == b.value &&
         std::ranges::equal(a.arguments, b.arguments, same_value);
}

}  // namespace freshet::planner
