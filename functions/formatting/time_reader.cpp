// to_timestamp and to_date, which make a time of the fields that a text has.

#include "functions/builtins.h"
#include "functions/formatting/time_fields.h"
#include "functions/time/zone.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;
using enum TimeField;

/// Astronomical. With no year given, it is 1 BC.
int64_t year_of(const TimeFields& fields) {
  const int sign = fields[Era] == 1 ? -1 : 1;
  const int64_t year = fields[Year].value_or(0);
  const int64_t century = sign * fields[Century].value_or(0);
  if (century == 0 || (year != 0 && !fields.short_year)) return sign * year + (sign * year < 0 ? 1 : 0);
  const int64_t within = year == 0 ? (century > 0 ? 1 : 100) : year % 100 == 0 ? 100 : year % 100;
  return century > 0 ? (century - 1) * 100 + within : (century + 1) * 100 - within + 1;
}

/// None if there is no such day. A date's field that is zero counts as missing.
std::optional<int64_t> day_of(const TimeFields& fields) {
  const auto get = [&](TimeField field) { return fields[field].value_or(0); };
  const int64_t year = year_of(fields);
  if (fields.iso && get(WeekOfYear) != 0) {
    return start_of_iso_year(year) + (get(WeekOfYear) - 1) * 7 +
           (get(DayOfWeek) == 0 ? 0 : floor_mod(get(DayOfWeek) - 2, 7));
  }
  if (get(Julian) != 0) return get(Julian) - kJulianDayOfEpoch;
  int64_t month = get(Month) != 0 ? get(Month) : 1;
  int64_t day = get(WeekOfMonth) != 0 ? get(WeekOfMonth) * 7 - 6 : get(DayOfMonth) != 0 ? get(DayOfMonth) : 1;
  if (const int64_t ordinal = get(WeekOfYear) != 0 ? get(WeekOfYear) * 7 - 6 : get(DayOfYear); ordinal != 0) {
    if (fields.iso) return start_of_iso_year(year) + ordinal - 1;
    const CivilDate counted = to_civil(to_days({year, 1, 1}) + ordinal - 1);
    if (counted.year != year) return std::nullopt;
    if (month <= 1) month = counted.month;
    if (day <= 1) day = counted.day;
  }
  if (month < 1 || month > 12 || day < 1 || day > days_in_month(year, static_cast<int>(month))) return std::nullopt;
  return to_days({year, static_cast<int>(month), static_cast<int>(day)});
}

struct Reading {
  int64_t day = 0;
  int64_t clock = 0;
  std::optional<Zone> zone;
  int precision = 6;
};

Result<Reading> read(CallContext& context, Text text, Text pattern) {
  const auto [fields, outcome] = read_time_fields(context, text, pattern);
  if (outcome == Outcome::Failed) return outcome;
  const int64_t seconds = fields[SecondOfDay].value_or(0);
  int64_t hour = fields[Hour24].value_or(seconds / 3600);
  const int64_t minute = fields[Minute].value_or(seconds / 60 % 60);
  const int64_t second = fields[Second].value_or(seconds % 60);
  const int64_t fraction = fields[Fraction].value_or(0);
  if (fields.twelve_hours) {
    if (hour < 1 || hour > 12) {
      return fail_quoting(context, sqlstate::kInvalidDatetimeFormat, "hour {} is invalid for the 12-hour clock",
                          std::to_string(hour));
    }
    hour = hour % 12 + 12 * fields[Meridiem].value_or(0);
  }
  if ((fields[DayOfYear] || (fields[WeekOfYear] && !fields.iso)) && year_of(fields) == 0 && fields[Era] != 1) {
    return fail(context, sqlstate::kInvalidDatetimeFormat, "cannot calculate day of year without year information");
  }
  const auto below = [](int64_t value, int64_t end) { return value >= 0 && value < end; };
  const std::optional<int64_t> day = day_of(fields);
  if (!day || !below(hour, 24) || !below(minute, 60) || !below(second, 60) || !below(fraction, kMicrosPerSecond)) {
    return fail_quoting(context, sqlstate::kDatetimeFieldOverflow, "date/time field value out of range: {}", text);
  }
  Reading reading{*day, ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + fraction, {}, fields.precision};
  if (fields[ZoneHour] || fields[ZoneMinute]) {
    const int64_t hours = fields[ZoneHour].value_or(0);
    const int64_t minutes = fields[ZoneMinute].value_or(0);
    if (!below(hours, 16) || !below(minutes, 60)) {
      return fail_quoting(context, sqlstate::kInvalidTimeZoneDisplacementValue,
                          "time zone displacement out of range: {}", text);
    }
    reading.zone = Zone(fields.zone_sign * (hours * 60 + minutes) * kMicrosPerMinute);
  }
  return reading;
}

Result<Date> to_date(CallContext& context, Text text, Text pattern) {
  const auto [reading, outcome] = read(context, text, pattern);
  if (outcome == Outcome::Failed) return outcome;
  if (Date::in_range(reading.day)) return Date{static_cast<int32_t>(reading.day)};
  return fail_quoting(context, sqlstate::kDatetimeFieldOverflow, "date out of range: {}", text);
}

Result<TimestampTz> to_timestamp(CallContext& context, Text text, Text pattern, Text zone_name) {
  const auto [reading, outcome] = read(context, text, pattern);
  if (outcome == Outcome::Failed) return outcome;
  Result<Timestamp> local = make_timestamp(context, Int128{reading.day} * kMicrosPerDay + reading.clock);
  if (!local.failed()) local = fit_timestamp(context, local.value, reading.precision);
  if (local.failed()) return Outcome::Failed;
  const Result<Zone> zone = reading.zone ? *reading.zone : zone_in_force(context, zone_name);
  return zone.failed() ? Outcome::Failed : zone.value.instant(context, local.value);
}

}  // namespace

void register_time_reader(Registry& registry) {
  registry.add<to_date>("to_date");
  registry.add<to_timestamp>("to_timestamp").zoned();
}

}  // namespace freshet::functions
