#pragma once

// Operations on times that more than one file needs.

#include "functions/calendar.h"
#include "functions/failures.h"
#include "functions/result.h"

namespace freshet::functions {

inline Result<Timestamp> make_timestamp(CallContext& context, Int128 micros) {
  if (!Timestamp::in_range(micros)) return out_of_range(context, TypeId::Timestamp);
  return Timestamp{static_cast<int64_t>(micros)};
}

inline Result<Interval> make_interval(CallContext& context, Int128 months, Int128 days, Int128 micros) {
  if (!fits<int32_t>(months) || !fits<int32_t>(days) || !fits<int64_t>(micros)) {
    return out_of_range(context, TypeId::Interval);
  }
  return Interval{static_cast<int64_t>(micros), static_cast<int32_t>(days), static_cast<int32_t>(months)};
}

inline Result<Timestamp> midnight_of(CallContext& context, Date date) {
  if (!date.is_finite()) return Timestamp{date.days > 0 ? kTimeInfinity : kTimeMinusInfinity};
  if (date.days >= Timestamp::kEnd / kMicrosPerDay) {
    return fail(context, sqlstate::kDatetimeFieldOverflow, "date out of range for timestamp");
  }
  return Timestamp{date.days * kMicrosPerDay};
}

inline Date date_of(Timestamp time) {
  if (!time.is_finite()) return {time.micros > 0 ? Date::kInfinity : Date::kMinusInfinity};
  return {static_cast<int32_t>(time.day())};
}

/// Keeps the day of the month, or takes the last day of a shorter month.
Result<Timestamp> add_months(CallContext& context, Timestamp time, int64_t months);

/// Moves a finite instant by months and then by days on the clocks of a zone.
Result<TimestampTz> shift_in_zone(CallContext& context, TimestampTz time, int64_t months, int64_t days,
                                  std::string_view zone);

/// Rounds to `precision` decimals of a second.
Result<Timestamp> fit_timestamp(CallContext& context, Timestamp time, int32_t precision);

inline Time fit_time(Time time, int32_t precision) {
  if (precision < 0 || precision >= 6) return time;
  const auto unit = static_cast<int64_t>(power_of_ten(6 - precision));
  return {(time.micros + unit / 2) / unit * unit};
}

Result<Interval> divide_interval(CallContext& context, Interval interval, double divisor);

}  // namespace freshet::functions
