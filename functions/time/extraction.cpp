// EXTRACT, which gives NUMERIC, and date_part, which gives the same as a double.

#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/time/unit.h"
#include "functions/time/zone.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

using enum TimeUnit;

/// There is no year, century or millennium 0.
int64_t skip_zero(int64_t ordinal) { return ordinal > 0 ? ordinal : ordinal - 1; }

int64_t calendar_field(TimeUnit unit, int64_t day) {
  // A week belongs to the ISO year of its Thursday.
  if (unit == Week || unit == IsoYear) day += 3 - days_since_monday(day);
  const CivilDate date = to_civil(day);
  switch (unit) {
    case Day:
      return date.day;
    case Week:
      return (day - to_days({date.year, 1, 1})) / 7 + 1;
    case Month:
      return date.month;
    case Quarter:
      return (date.month + 2) / 3;
    case Decade:
      return floor_div(date.year, 10);
    case Century:
    case Millennium:
      return skip_zero(floor_div(date.year - 1, months_in(unit) / 12) + 1);
    case DayOfWeek:
      return (days_since_monday(day) + 1) % 7;
    case IsoDayOfWeek:
      return days_since_monday(day) + 1;
    case DayOfYear:
      return day - to_days({date.year, 1, 1}) + 1;
    case Julian:
      return day + kJulianDayOfEpoch;
    case Epoch:
      return day * (kMicrosPerDay / kMicrosPerSecond);
    default:
      return skip_zero(date.year);
  }
}

Decimal clock_field(TimeUnit unit, int64_t micros) {
  if (unit == Hour) return {micros / kMicrosPerHour, 0};
  if (unit == Minute) return {micros % kMicrosPerHour / kMicrosPerMinute, 0};
  return {micros % kMicrosPerMinute, unit == Second ? 6 : unit == Millisecond ? 3 : 0};
}

Result<Decimal> field_of(CallContext&, TimeUnit unit, Date date) { return Decimal(calendar_field(unit, date.days), 0); }

Result<Decimal> field_of(CallContext& context, TimeUnit unit, Timestamp time) {
  if (unit <= Hour) return clock_field(unit, time.time_of_day());
  if (unit == Epoch) return Decimal(time.micros, 6);
  const Decimal whole(calendar_field(unit, time.day()), 0);
  if (unit != Julian) return whole;
  return add_decimals(context, whole, divide_decimals(context, {time.time_of_day(), 0}, {kMicrosPerDay, 0}).value);
}

Result<Decimal> field_of(CallContext& context, TimeUnit unit, TimestampTz time, std::string_view zone_name) {
  if (unit == Epoch) return Decimal(time.micros, 6);
  const auto [zone, outcome] = zone_in_force(context, zone_name);
  if (outcome == Outcome::Failed) return outcome;
  if (!is_zone_field(unit)) return field_of(context, unit, zone.local(time));
  const int64_t seconds = zone.offset_at(time.micros) / kMicrosPerSecond;
  return Decimal(unit == ZoneHour ? seconds / 3600 : unit == ZoneMinute ? seconds / 60 % 60 : seconds, 0);
}

Result<Decimal> field_of(CallContext&, TimeUnit unit, Time time) {
  return unit == Epoch ? Decimal(time.micros, 6) : clock_field(unit, time.micros);
}

Result<Decimal> field_of(CallContext&, TimeUnit unit, Interval interval) {
  if (unit <= Hour) return clock_field(unit, interval.micros);
  if (unit == Day) return Decimal(interval.days, 0);
  if (unit == Month) return Decimal(interval.months % 12, 0);
  if (unit == Quarter) return Decimal(interval.months % 12 / 3 + 1, 0);
  if (unit != Epoch) return Decimal(interval.months / months_in(unit), 0);
  constexpr int64_t kYearBeyond360Days = kMicrosPerDay * 21 / 4;
  return Decimal(interval.span() + Int128{interval.months / 12} * kYearBeyond360Days, 6);
}

Result<TimeUnit> find_field(CallContext& context, std::string_view name, TypeId type) {
  const std::optional<TimeUnit> unit = find_time_unit(name);
  if (!unit) return unit_not_recognized(context, name, type);
  const bool lacking = (is_zone_field(*unit) && type != TypeId::TimestampTz) ||
                       (type == TypeId::Date && unit <= Hour) ||
                       (type == TypeId::Time && unit > Hour && unit != Epoch) ||
                       (type == TypeId::Interval && (unit == Week || (unit > ZoneMinute && unit != Epoch)));
  if (lacking) return unit_not_supported(context, name, type);
  return *unit;
}

/// Such a field of an infinite time is infinite. The others are NULL.
bool grows_with_time(TimeUnit unit) { return (unit >= Year && unit <= Millennium) || unit >= IsoYear; }

template <class T, class... ZoneName>
NullableResult<Decimal> extract(CallContext& context, std::string_view name, T value, ZoneName... zone) {
  const auto [unit, outcome] = find_field(context, name, kTypeOf<T>);
  if (outcome == Outcome::Failed) return outcome;
  if constexpr (requires { value.is_finite(); }) {
    if (!value.is_finite()) return grows_with_time(unit) ? numeric_not_finite(context) : Outcome::Null;
  }
  return field_of(context, unit, value, zone...);
}

template <class T, class... ZoneName>
NullableResult<double> date_part(CallContext& context, std::string_view name, T value, ZoneName... zone) {
  const auto [unit, outcome] = find_field(context, name, kTypeOf<T>);
  if (outcome == Outcome::Failed) return outcome;
  if constexpr (requires { value.is_finite(); }) {
    if (!value.is_finite()) {
      if (!grows_with_time(unit)) return Outcome::Null;
      return (value.micros > 0 ? 1 : -1) * std::numeric_limits<double>::infinity();
    }
  }
  const Result<Decimal> field = field_of(context, unit, value, zone...);
  if (field.failed()) return Outcome::Failed;
  return decimal_to_float<double>(field.value);
}

NullableResult<double> date_part_of_date(CallContext& context, std::string_view name, Date date) {
  const Result<Timestamp> time = midnight_of(context, date);
  return time.failed() ? Outcome::Failed : date_part(context, name, time.value);
}

}  // namespace

void register_extraction(Registry& registry) {
  registry.add<extract<Date>>("extract");
  registry.add<extract<Timestamp>>("extract");
  registry.add<extract<TimestampTz, std::string_view>>("extract").zoned();
  registry.add<extract<Time>>("extract");
  registry.add<extract<Interval>>("extract");
  registry.add<date_part_of_date>("date_part");
  registry.add<date_part<Timestamp>>("date_part");
  registry.add<date_part<TimestampTz, std::string_view>>("date_part").zoned();
  registry.add<date_part<Time>>("date_part");
  registry.add<date_part<Interval>>("date_part");
}

}  // namespace freshet::functions
