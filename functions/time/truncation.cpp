#include "functions/builtins.h"
#include "functions/time/unit.h"
#include "functions/time/zone.h"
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

int64_t start_of(TimeUnit unit, Timestamp time) {
  if (unit <= TimeUnit::Day) return time.micros - floor_mod(time.micros, micros_in(unit));
  const int64_t day = time.day();
  return (unit == TimeUnit::Week ? day - days_since_monday(day) : first_day_of(unit, day)) * kMicrosPerDay;
}

Result<Timestamp> truncate_timestamp(CallContext& context, std::string_view name, Timestamp time) {
  if (!time.is_finite()) return time;
  const auto [unit, outcome] = find_length(context, name, TypeId::Timestamp);
  return outcome == Outcome::Failed ? outcome : make_timestamp(context, start_of(unit, time));
}

/// A unit below a day keeps the instant's offset, so an hour that the clocks repeat is two periods.
template <auto FindZone>
Result<TimestampTz> truncate_instant(CallContext& context, std::string_view name, TimestampTz time,
                                     std::string_view zone_name) {
  if (!time.is_finite()) return time;
  const Result<Zone> zone = FindZone(context, zone_name);
  if (zone.failed()) return Outcome::Failed;
  const auto [unit, outcome] = find_length(context, name, TypeId::TimestampTz);
  if (outcome == Outcome::Failed) return outcome;
  const Timestamp local = zone.value.local(time);
  return (unit < TimeUnit::Day ? Zone(local.micros - time.micros) : zone.value)
      .instant(context, {start_of(unit, local)});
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
  registry.add<truncate_timestamp>("date_trunc").monotone_in(1);
  registry.add<truncate_instant<zone_in_force>>("date_trunc").zoned().monotone_in(1);
  registry.add<truncate_instant<zone_named>>("date_trunc").monotone_in(1);
  registry.add<truncate_interval>("date_trunc");
}

}  // namespace freshet::functions
