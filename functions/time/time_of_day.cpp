// Operators and casts of the type time.

#include "functions/builtins.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

/// Goes round the clock.
template <int Sign>
Time shift(Time time, Interval interval) {
  return {floor_mod(time.micros + Sign * (interval.micros % kMicrosPerDay), kMicrosPerDay)};
}

Time interval_plus_time(Interval interval, Time time) { return shift<1>(time, interval); }
Interval difference(Time a, Time b) { return {.micros = a.micros - b.micros}; }
Interval to_interval(Time time) { return {.micros = time.micros}; }
Time from_interval(Interval interval) { return shift<1>({}, interval); }

NullableResult<Time> from_timestamp(CallContext&, Timestamp time) {
  if (!time.is_finite()) return Outcome::Null;
  return Time{time.time_of_day()};
}

Result<Timestamp> date_plus_time(CallContext& context, Date date, Time time) {
  const Result<Timestamp> midnight = midnight_of(context, date);
  if (midnight.failed() || !date.is_finite()) return midnight;
  return make_timestamp(context, midnight.value.micros + time.micros);
}

Result<Timestamp> time_plus_date(CallContext& context, Time time, Date date) {
  return date_plus_time(context, date, time);
}

}  // namespace

void register_time_of_day(Registry& registry) {
  registry.add<shift<1>>("+");
  registry.add<shift<-1>>("-");
  registry.add<interval_plus_time>("+");
  registry.add<difference>("-");
  registry.add<date_plus_time>("+");
  registry.add<time_plus_date>("+");
  registry.add<fit_time>("$fit");
  registry.add_cast<to_interval>(CastContext::Implicit);
  registry.add_cast<from_interval>(CastContext::Assignment);
  registry.add_cast<from_timestamp>(CastContext::Assignment);
}

}  // namespace freshet::functions
