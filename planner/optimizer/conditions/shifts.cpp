#include "planner/optimizer/conditions/shifts.h"

#include <algorithm>
#include <cstdlib>

#include "planner/optimizer/conditions/comparison.h"

namespace freshet::planner {
namespace {

constexpr int64_t kMicrosPerMillisecond = 1000;
constexpr int64_t kMaxShiftDays = 365'000;

/// Where a zone has moved across the date line, its clocks have skipped a whole day.
constexpr int64_t kGreatestClockChange = kMicrosPerDay;

std::optional<Interval> modest_interval(const Expr& expr) {
  if (expr.kind != Expr::Kind::Constant || expr.type.id != TypeId::Interval || expr.value.is_null())
    return std::nullopt;
  const auto& interval = expr.value.as<Interval>();
  const int64_t days = std::abs(int64_t{interval.months}) * 31 + std::abs(int64_t{interval.days}) +
                       std::abs(interval.micros / kMicrosPerDay);
  return days <= kMaxShiftDays ? std::optional(interval) : std::nullopt;
}

}  // namespace

std::optional<Shift> as_shift(const Expr& expr) {
  const bool subtracts = is_call(expr, "-");
  if (!(subtracts || is_call(expr, "+")) || !is_timestamp(expr.type.id)) return std::nullopt;
  const size_t time = expr.arguments[0].type.id == TypeId::Interval ? 1 : 0;
  const std::optional<Interval> interval = modest_interval(expr.arguments[1 - time]);
  if (!interval || expr.arguments[time].type.id != expr.type.id) return std::nullopt;

  const int64_t fixed = interval->days * kMicrosPerDay + interval->micros;
  const int64_t months = interval->months;
  int64_t least = fixed + std::min(28 * months, 31 * months) * kMicrosPerDay;
  int64_t most = fixed + std::max(28 * months, 31 * months) * kMicrosPerDay;
  if (expr.function->zoned && expr.arguments.back().value != Value::text("UTC") &&
      (months != 0 || interval->days != 0)) {
    least -= kGreatestClockChange;
    most += kGreatestClockChange;
  }
  return subtracts ? Shift{&expr.arguments[time], -most, -least} : Shift{&expr.arguments[time], least, most};
}

Expr shifted(Expr time, int64_t micros) {
  if (const std::optional<Shift> inner = as_shift(time); inner && inner->is_exact()) {
    return shifted(*inner->time, micros + inner->least);
  }
  if (micros == 0) return time;
  const Value amount = Value::of(TypeId::Interval, Interval{.micros = std::abs(micros)});
  return call(micros < 0 ? "-" : "+", list_of(std::move(time), Expr::constant(amount)));
}

std::optional<int64_t> distance_from_window_start(const Expr& expr) {
  if (is_call(expr, "$window_start")) return 0;
  if (is_call(expr, "$window_end")) return expr.arguments[1].value.as<int64_t>();
  if (is_call(expr, "$window_time")) return expr.arguments[1].value.as<int64_t>() - kMicrosPerMillisecond;
  return std::nullopt;
}

void separate_times(Expr& term) {
  if (term.kind != Expr::Kind::Call || !as_comparison(term)) return;
  const size_t side = term.arguments[0].kind == Expr::Kind::Constant ? 1 : 0;
  Expr& difference = term.arguments[side];
  const std::optional<Interval> limit = modest_interval(term.arguments[1 - side]);
  if (!limit || !is_call(difference, "-") || !is_timestamp(difference.arguments[0].type.id)) return;
  std::vector<Expr> sides = list_of(std::move(difference.arguments[0]),
                                    shifted(std::move(difference.arguments[1]), static_cast<int64_t>(limit->span())));
  if (side == 1) std::swap(sides[0], sides[1]);
  term = call(term.function->name, std::move(sides));
}

}  // namespace freshet::planner
