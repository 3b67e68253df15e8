#include "planner/optimizer/joins/bands.h"

#include "functions/registry.h"
#include "planner/optimizer/conditions/comparison.h"

namespace freshet::planner {
namespace {

/// Whether `expr` adds or subtracts an amount that is the same for every row, and whose opposite undoes it.
bool is_shift(const Expr& expr) {
  if (!(is_call(expr, "+") || is_call(expr, "-")) || expr.function->parameters.size() != 2) return false;
  const Expr& amount = expr.arguments[1];
  if (expr.arguments[0].type.id != expr.type.id || reads_columns(amount) || can_fail(amount)) return false;
  if (amount.type.id != TypeId::Interval) return is_integer(amount.type.id);
  if (amount.kind != Expr::Kind::Constant || amount.value.is_null() || !is_timestamp(expr.type.id)) return false;
  const auto& interval = amount.value.as<Interval>();
  return interval.months == 0 && (interval.days == 0 || !expr.function->zoned);
}

const Expr& unshifted(const Expr& expr) { return is_shift(expr) ? expr.arguments[0] : expr; }

/// `shift`, or its opposite, of another value. NULL if that overflows.
Expr try_shift(Expr shift, bool opposite, Expr value) {
  if (opposite) shift.function = {find_function(is_call(shift, "+") ? "-" : "+", shift.function->parameters)};
  shift.arguments[0] = std::move(value);
  const Type type = shift.type;
  return compound(Expr::Kind::Try, type, list_of(std::move(shift)));
}

}  // namespace

std::optional<Expr> carry_limit(const Expr& value, const Expr& sibling, Expr limit, bool upper) {
  if (same_value(value, sibling) || !same_value(unshifted(value), unshifted(sibling))) return std::nullopt;
  if (limit.type.id != value.type.id) return std::nullopt;
  if (is_shift(sibling)) limit = try_shift(sibling, true, std::move(limit));
  if (is_shift(value)) limit = try_shift(value, false, std::move(limit));
  return compound(Expr::Kind::Coalesce, value.type, list_of(std::move(limit), extreme_of(value.type.id, upper)));
}

}  // namespace freshet::planner
