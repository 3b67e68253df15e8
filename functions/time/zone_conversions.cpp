// Between instants and what clocks show: casts, AT TIME ZONE, and steps of days and months.

#include "functions/builtins.h"
#include "functions/time/zone.h"
#include "functions/times.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

Result<Timestamp> local_in(CallContext& context, const Result<Zone>& zone, TimestampTz time) {
  if (zone.failed()) return Outcome::Failed;
  return time.is_finite() ? make_timestamp(context, zone.value.local(time).micros) : Timestamp{time.micros};
}

Result<TimestampTz> instant_in(CallContext& context, const Result<Zone>& zone, Timestamp time) {
  return zone.failed() ? Outcome::Failed : zone.value.instant(context, time);
}

Result<Timestamp> to_local(CallContext& context, TimestampTz time, Text zone) {
  return local_in(context, zone_in_force(context, zone), time);
}

Result<TimestampTz> to_instant(CallContext& context, Timestamp time, Text zone) {
  return instant_in(context, zone_in_force(context, zone), time);
}

Result<TimestampTz> start_of_day(CallContext& context, Date date, Text zone) {
  const Result<Timestamp> midnight = midnight_of(context, date);
  return midnight.failed() ? Outcome::Failed : to_instant(context, midnight.value, zone);
}

Result<Date> local_date(CallContext& context, TimestampTz time, Text zone) {
  const Result<Timestamp> local = to_local(context, time, zone);
  if (local.failed()) return Outcome::Failed;
  return date_of(local.value);
}

NullableResult<Time> local_time(CallContext& context, TimestampTz time, Text zone) {
  const Result<Timestamp> local = to_local(context, time, zone);
  if (local.failed()) return Outcome::Failed;
  if (!time.is_finite()) return Outcome::Null;
  return Time{local.value.time_of_day()};
}

Result<Zone> zone_of(CallContext& context, Text name) { return zone_named(context, name); }

/// An interval counts eastward, in whole seconds.
Result<Zone> zone_of(CallContext& context, Interval offset) {
  if (offset.months != 0 || offset.days != 0) {
    return fail(context, sqlstate::kInvalidParameterValue, "interval time zone must not include months or days");
  }
  if (offset.micros < -kMaxZoneOffset || offset.micros > kMaxZoneOffset) {
    return fail(context, sqlstate::kInvalidParameterValue, "interval time zone is out of range");
  }
  return Zone(offset.micros / kMicrosPerSecond * kMicrosPerSecond);
}

template <class Z>
Result<Timestamp> instant_at_zone(CallContext& context, Z zone, TimestampTz time) {
  return time.is_finite() ? local_in(context, zone_of(context, zone), time) : Timestamp{time.micros};
}

template <class Z>
Result<TimestampTz> local_at_zone(CallContext& context, Z zone, Timestamp time) {
  return time.is_finite() ? instant_in(context, zone_of(context, zone), time) : TimestampTz{time};
}

}  // namespace

Result<TimestampTz> shift_in_zone(CallContext& context, TimestampTz time, int64_t months, int64_t days, Text name) {
  const auto [zone, outcome] = zone_in_force(context, name);
  if (outcome == Outcome::Failed) return outcome;
  Result<TimestampTz> moved = time;
  if (months != 0) {
    const Result<Timestamp> local = add_months(context, zone.local(time), months);
    moved = local.failed() ? Outcome::Failed : zone.instant(context, local.value);
  }
  if (moved.failed() || days == 0) return moved;
  const Result<Timestamp> local =
      make_timestamp(context, zone.local(moved.value).micros + Int128{days} * kMicrosPerDay);
  return local.failed() ? Outcome::Failed : zone.instant(context, local.value);
}

void register_zone_conversions(Registry& registry) {
  registry.add_cast<to_instant>(CastContext::Implicit).zoned().monotone_in(0);
  registry.add_cast<to_local>(CastContext::Assignment).zoned().monotone_in(0);
  registry.add_cast<start_of_day>(CastContext::Implicit).zoned().monotone_in(0);
  registry.add_cast<local_date>(CastContext::Assignment).zoned().monotone_in(0);
  registry.add_cast<local_time>(CastContext::Assignment).zoned();
  registry.add<instant_at_zone<Text>>("timezone");
  registry.add<instant_at_zone<Interval>>("timezone");
  registry.add<local_at_zone<Text>>("timezone");
  registry.add<local_at_zone<Interval>>("timezone");
}

}  // namespace freshet::functions
