#include "functions/builtins.h"
#include "functions/time/unit.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

/// The first day of the month, quarter, year or longer period that holds `day`.
int64_t first_day_of(TimeUnit unit, int64_t day) {
  const CivilDate date = to_civil(day);
  const int64_t origin = unit >= TimeUnit::Century ? 12 : 0;  // Centuries and millennia begin with year 1.
  const int64_t month = date.year * 12 + date.month - 1;
  const int64_t first = month - floor_mod(month - origin, months_in(unit));
  return to_days({floor_div(first, 12), static_cast<int>(floor_mod(first, 12)) + 1, 1});
}

Result<TimeUnit> find_length(CallContext& context, std::string_view name, TypeId type) {
  const std::optional<TimeUnit> unit = find_time_unit(name);
  if (!unit || *unit > TimeUnit::ZoneMinute) return unit_not_recognized(context, name, type);
  if (is_zone_field(*unit) || (unit == TimeUnit::Week && type == TypeId::Interval)) {
    return unit_not_supported(context, name, type);
  }
  return *unit;
}

template <class T>
Result<T> truncate_timestamp(CallContext& context, std::string_view name, T time) {
  if (!time.is_finite()) return time;
  const auto [unit, outcome] = find_length(context, name, kTypeOf<T>);
  if (outcome == Outcome::Failed) return outcome;
  if (unit <= TimeUnit::Day) {
    time.micros -= floor_mod(time.micros, micros_in(unit));
  } else {
    const int64_t day = time.day();
    time.micros = (unit == TimeUnit::Week ? day - days_since_monday(day) : first_day_of(unit, day)) * kMicrosPerDay;
  }
  if (!Timestamp::in_range(time.micros)) return out_of_range(context, TypeId::Timestamp);
  return time;
}

Result<Interval> truncate_interval(CallContext& context, std::string_view name, Interval interval) {
  const auto [unit, outcome] = find_length(context, name, TypeId::Interval);
  if (outcome == Outcome::Failed) return outcome;
  if (unit >= TimeUnit::Month) return Interval{.months = interval.months - interval.months % months_in(unit)};
  interval.micros -= unit == TimeUnit::Day ? interval.micros : interval.micros % micros_in(unit);
  return interval;
}

}  // namespace

void register_truncation(Registry& registry) {
  registry.add<truncate_timestamp<Timestamp>>("date_trunc").monotone_in(1);
  registry.add<truncate_timestamp<TimestampTz>>("date_trunc").monotone_in(1);
  registry.add<truncate_interval>("date_trunc");
}

}  // namespace freshet::functions
