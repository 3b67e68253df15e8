// Operators on dates, timestamps and intervals.

#include <cmath>

#include "functions/builtins.h"
#include "functions/times.h"

namespace freshet::functions {

[[gnu::noinline]] Result<Timestamp> add_months(CallContext& context, Timestamp time, int64_t months) {
  const CivilDate date = to_civil(time.day());
  const int64_t index = date.year * 12 + date.month - 1 + months;
  const int64_t year = floor_div(index, 12);
  const auto month = static_cast<int>(floor_mod(index, 12)) + 1;
  const int64_t days = to_days({year, month, std::min(date.day, days_in_month(year, month))});
  return make_timestamp(context, Int128{days} * kMicrosPerDay + time.time_of_day());
}

template <int Sign>
Result<Timestamp> shift_timestamp(CallContext& context, Timestamp time, Interval interval) {
  if (!time.is_finite()) return time;
  const Result<Timestamp> moved =
      interval.months == 0 ? time : add_months(context, time, Sign * int64_t{interval.months});
  if (moved.failed()) return moved;
  return make_timestamp(context, moved.value.micros + Sign * (Int128{interval.days} * kMicrosPerDay + interval.micros));
}

template <int Sign>
Result<TimestampTz> shift_instant(CallContext& context, TimestampTz time, Interval interval, std::string_view zone) {
  if (time.is_finite() && (interval.months != 0 || interval.days != 0) && zone != "UTC") {
    const Result<TimestampTz> moved =
        shift_in_zone(context, time, Sign * int64_t{interval.months}, Sign * int64_t{interval.days}, zone);
    if (moved.failed()) return moved;
    time = moved.value;
    interval = {.micros = interval.micros};
  }
  const Result<Timestamp> moved = shift_timestamp<Sign>(context, time, interval);
  if (moved.failed()) return Outcome::Failed;
  return TimestampTz{moved.value};
}

Result<TimestampTz> interval_plus_instant(CallContext& context, Interval interval, TimestampTz time,
                                          std::string_view zone) {
  return shift_instant<1>(context, time, interval, zone);
}

template <int Sign>
Result<Timestamp> shift_midnight(CallContext& context, Date date, Interval interval) {
  const Result<Timestamp> time = midnight_of(context, date);
  return time.failed() ? time : shift_timestamp<Sign>(context, time.value, interval);
}

template <int Sign>
Result<Date> shift_date(CallContext& context, Date date, int32_t days) {
  if (!date.is_finite()) return date;
  const int64_t result = date.days + Sign * int64_t{days};
  if (!Date::in_range(result)) return out_of_range(context, TypeId::Date);
  return Date{static_cast<int32_t>(result)};
}

Result<Interval> timestamp_difference(CallContext& context, Timestamp a, Timestamp b) {
  if (!a.is_finite() || !b.is_finite()) {
    return fail(context, sqlstate::kDatetimeFieldOverflow, "cannot subtract infinite timestamps");
  }
  int64_t micros = 0;
  if (__builtin_sub_overflow(a.micros, b.micros, &micros)) return out_of_range(context, TypeId::Interval);
  return Interval{.micros = micros % kMicrosPerDay, .days = static_cast<int32_t>(micros / kMicrosPerDay)};
}

Result<int32_t> date_difference(CallContext& context, Date a, Date b) {
  if (!a.is_finite() || !b.is_finite()) {
    return fail(context, sqlstate::kDatetimeFieldOverflow, "cannot subtract infinite dates");
  }
  return a.days - b.days;
}

template <int Sign>
Result<Interval> combine_intervals(CallContext& context, Interval a, Interval b) {
  return make_interval(context, a.months + Sign * Int128{b.months}, a.days + Sign * Int128{b.days},
                       a.micros + Sign * Int128{b.micros});
}

Result<Interval> negate_interval(CallContext& context, Interval interval) {
  return combine_intervals<-1>(context, {}, interval);
}

/// Spills the fraction of a month into days and that of a day into time. Nothing moves the other way.
Result<Interval> from_fractions(CallContext& context, double months, double days, double micros) {
  constexpr double kSecondsPerDay = 86'400;
  const auto to_six_decimals = [](double value) { return std::rint(value * 1e6) / 1e6; };
  if (!float_fits<int32_t>(months) || !float_fits<int32_t>(days)) return out_of_range(context, TypeId::Interval);
  const double spilled_days = to_six_decimals((months - std::trunc(months)) * 30);
  double seconds =
      to_six_decimals((days - std::trunc(days) + spilled_days - std::trunc(spilled_days)) * kSecondsPerDay);
  const double carried_days = std::trunc(seconds / kSecondsPerDay);
  seconds -= carried_days * kSecondsPerDay;
  micros = std::rint(micros + seconds * 1e6);
  if (!float_fits<int64_t>(micros)) return out_of_range(context, TypeId::Interval);
  return make_interval(context, static_cast<int64_t>(months),
                       static_cast<int64_t>(std::trunc(days) + std::trunc(spilled_days) + carried_days),
                       static_cast<int64_t>(micros));
}

Result<Interval> multiply_interval(CallContext& context, Interval interval, double factor) {
  return from_fractions(context, interval.months * factor, interval.days * factor,
                        static_cast<double>(interval.micros) * factor);
}

Result<Interval> divide_interval(CallContext& context, Interval interval, double divisor) {
  if (divisor == 0) return division_by_zero(context);
  return from_fractions(context, interval.months / divisor, interval.days / divisor,
                        static_cast<double>(interval.micros) / divisor);
}

template <auto F, class A, class B>
auto commuted(CallContext& context, A a, B b) {
  return F(context, b, a);
}

void register_time_arithmetic(Registry& registry) {
  registry.add<shift_timestamp<1>>("+").monotone_in(0);
  registry.add<shift_timestamp<-1>>("-").monotone_in(0);
  registry.add<commuted<shift_timestamp<1>, Interval, Timestamp>>("+").monotone_in(1);
  registry.add<shift_instant<1>>("+").zoned().monotone_in(0);
  registry.add<shift_instant<-1>>("-").zoned().monotone_in(0);
  registry.add<interval_plus_instant>("+").zoned().monotone_in(1);
  registry.add<timestamp_difference>("-").also_with_time_zone();
  registry.add<shift_midnight<1>>("+");
  registry.add<shift_midnight<-1>>("-");
  registry.add<commuted<shift_midnight<1>, Interval, Date>>("+");
  registry.add<shift_date<1>>("+");
  registry.add<shift_date<-1>>("-");
  registry.add<commuted<shift_date<1>, int32_t, Date>>("+");
  registry.add<date_difference>("-");
  registry.add<combine_intervals<1>>("+");
  registry.add<combine_intervals<-1>>("-");
  registry.add<negate_interval>("-");
  registry.add<multiply_interval>("*");
  registry.add<commuted<multiply_interval, double, Interval>>("*");
  registry.add<divide_interval>("/");
}

}  // namespace freshet::functions
