// make_date and its kin.

#include <fmt/core.h>

#include <cmath>

#include "functions/defaults.h"
#include "functions/scanner.h"
#include "functions/time/zone.h"
#include "functions/time_text.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

/// A negative year is one before Christ.
Result<Date> make_date(CallContext& context, int32_t year, int32_t month, int32_t day) {
  const auto refuse = [&](Text what) {
    return fail(context, sqlstate::kDatetimeFieldOverflow,
                fmt::format("{} out of range: {}-{:02}-{:02}", what, year, month, day));
  };
  const int64_t astronomical = year < 0 ? year + 1 : year;
  if (year == 0 || month < 1 || month > 12 || day < 1 || day > days_in_month(astronomical, month)) {
    return refuse("date field value");
  }
  const int64_t days = to_days({astronomical, month, day});
  if (!Date::in_range(days)) return refuse("date");
  return Date{static_cast<int32_t>(days)};
}

Result<Time> make_time(CallContext& context, int32_t hour, int32_t minute, double second) {
  const double micros = std::rint(second * 1e6);
  if (hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && micros >= 0 && micros <= kMicrosPerMinute) {
    const Time time{hour * kMicrosPerHour + minute * kMicrosPerMinute + static_cast<int64_t>(micros)};
    if (time.micros <= kMicrosPerDay) return time;
  }
  return fail(context, sqlstate::kDatetimeFieldOverflow,
              fmt::format("time field value out of range: {}:{:02}:{:02g}", hour, minute, second));
}

Result<Timestamp> make_local(CallContext& context, int32_t year, int32_t month, int32_t day, int32_t hour,
                             int32_t minute, double second) {
  const Result<Date> date = make_date(context, year, month, day);
  const Result<Time> time = date.failed() ? Outcome::Failed : make_time(context, hour, minute, second);
  if (time.failed()) return Outcome::Failed;
  return make_timestamp(context, Int128{date.value.days} * kMicrosPerDay + time.value.micros);
}

/// Here, as in the text of a timestamp and unlike anywhere else, a bare offset counts eastward.
Result<Zone> zone_as_written(CallContext& context, Text name) {
  if (!name.empty() && is_digit(name[0])) {
    return fail_quoting(context, sqlstate::kInvalidParameterValue, "numeric time zone {} must start with a sign", name);
  }
  if (!name.starts_with('+') && !name.starts_with('-')) return zone_named(context, name);
  const Result<Timestamp> epoch =
      parse_timestamp(context, fmt::format("1970-01-01 00:00{}", name), TypeId::TimestampTz);
  if (!epoch.failed()) return Zone(-epoch.value.micros);
  return fail_quoting(context, sqlstate::kInvalidParameterValue, "numeric time zone {} out of range", name);
}

template <auto FindZone>
Result<TimestampTz> make_instant(CallContext& context, int32_t year, int32_t month, int32_t day, int32_t hour,
                                 int32_t minute, double second, Text name) {
  const Result<Timestamp> local = make_local(context, year, month, day, hour, minute, second);
  const Result<Zone> zone = local.failed() ? Outcome::Failed : FindZone(context, name);
  return zone.failed() ? Outcome::Failed : zone.value.instant(context, local.value);
}

constexpr auto kMakeInterval = [](CallContext& context, int32_t years = 0, int32_t months = 0, int32_t weeks = 0,
                                  int32_t days = 0, int32_t hours = 0, int32_t minutes = 0,
                                  double seconds = 0) -> Result<Interval> {
  const double micros = std::rint(seconds * 1e6);
  if (!float_fits<int64_t>(micros)) return out_of_range(context, TypeId::Interval);
  return make_interval(context, Int128{years} * 12 + months, Int128{weeks} * 7 + days,
                       (Int128{hours} * 60 + minutes) * kMicrosPerMinute + static_cast<int64_t>(micros));
};

}  // namespace

void register_time_construction(Registry& registry) {
  registry.add<make_date>("make_date");
  registry.add<make_time>("make_time");
  registry.add<make_local>("make_timestamp");
  registry.add<make_instant<zone_in_force>>("make_timestamptz").zoned();
  registry.add<make_instant<zone_as_written>>("make_timestamptz");
  add_with_defaults<kMakeInterval, int32_t, int32_t, int32_t, int32_t, int32_t, int32_t, double>(registry,
                                                                                                 "make_interval");
}

}  // namespace freshet::functions
