// Lengths of time in the units that people use: age and justify_*. Also isfinite.

#include "functions/builtins.h"
#include "functions/time/zone.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

/// Subtracts field by field. A borrowed month is as long as the month of the earlier time.
Result<Interval> calendar_difference(CallContext& context, Timestamp a, Timestamp b, bool negative) {
  if (!a.is_finite() || !b.is_finite()) return out_of_range(context, TypeId::Timestamp);
  if (negative) std::swap(a, b);
  const CivilDate later = to_civil(a.day());
  const CivilDate earlier = to_civil(b.day());
  const int64_t micros = a.time_of_day() - b.time_of_day();
  const int64_t days = later.day - earlier.day + floor_div(micros, kMicrosPerDay);
  const int64_t month_length = days_in_month(earlier.year, earlier.month);
  const int64_t borrowed = days < 0 ? floor_div(days, month_length) : 0;
  const int64_t months = (later.year - earlier.year) * 12 + later.month - earlier.month + borrowed;
  const Int128 sign = negative ? -1 : 1;
  return make_interval(context, sign * months, sign * (days - borrowed * month_length),
                       sign * floor_mod(micros, kMicrosPerDay));
}

Result<Interval> age(CallContext& context, Timestamp a, Timestamp b) {
  return calendar_difference(context, a, b, a.micros < b.micros);
}

Result<Interval> age_in_zone(CallContext& context, TimestampTz a, TimestampTz b, std::string_view name) {
  const auto [zone, outcome] = zone_in_force(context, name);
  if (outcome == Outcome::Failed) return outcome;
  return calendar_difference(context, zone.local(a), zone.local(b), a.micros < b.micros);
}

template <class T>
Result<Interval> age_today(CallContext& context, T time, std::string_view name) {
  const auto [zone, outcome] = zone_in_force(context, name);
  if (outcome == Outcome::Failed) return outcome;
  const Timestamp midnight{zone.local({context.now}).day() * kMicrosPerDay};
  return age(context, midnight, std::is_same_v<T, TimestampTz> ? zone.local(time) : Timestamp{time.micros});
}

Result<Interval> justify_hours(CallContext& context, Interval interval) {
  const Int128 micros = Int128{interval.days} * kMicrosPerDay + interval.micros;
  return make_interval(context, interval.months, micros / kMicrosPerDay, micros % kMicrosPerDay);
}

Result<Interval> justify_days(CallContext& context, Interval interval) {
  const int64_t days = int64_t{interval.months} * 30 + interval.days;
  return make_interval(context, days / 30, days % 30, interval.micros);
}

Result<Interval> justify_interval(CallContext& context, Interval interval) {
  const Int128 days = interval.span() / kMicrosPerDay;
  return make_interval(context, days / 30, days % 30, interval.span() % kMicrosPerDay);
}

template <class T>
bool is_finite(T value) {
  return value.is_finite();
}

bool interval_is_finite(Interval) { return true; }

}  // namespace

void register_ages(Registry& registry) {
  registry.add<age>("age");
  registry.add<age_in_zone>("age").zoned();
  registry.add<age_today<Timestamp>>("age").zoned().stable();
  registry.add<age_today<TimestampTz>>("age").zoned().stable();
  registry.add<justify_hours>("justify_hours");
  registry.add<justify_days>("justify_days");
  registry.add<justify_interval>("justify_interval");
  registry.add<is_finite<Date>>("isfinite");
  registry.add<is_finite<Timestamp>>("isfinite").also_with_time_zone();
  registry.add<interval_is_finite>("isfinite");
}

}  // namespace freshet::functions
