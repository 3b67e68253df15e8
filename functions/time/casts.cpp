#include <cmath>

#include "functions/builtins.h"
#include "functions/times.h"

namespace freshet::functions {

/// PostgreSQL counts from 2000, and its rounding shows it.
inline constexpr int64_t kMicrosTo2000 = to_days({2000, 1, 1}) * kMicrosPerDay;

Result<Timestamp> fit_timestamp(CallContext& context, Timestamp time, int32_t precision) {
  if (!time.is_finite() || precision < 0 || precision >= 6) return time;
  const auto unit = static_cast<int64_t>(power_of_ten(6 - precision));
  const int64_t half = unit / 2 - (time.micros < kMicrosTo2000 ? 1 : 0);
  return make_timestamp(context, Int128{floor_div(time.micros + half, unit)} * unit);
}

Result<TimestampTz> from_unix_time(CallContext& context, double seconds) {
  if (std::isnan(seconds)) return fail(context, sqlstate::kDatetimeFieldOverflow, "timestamp cannot be NaN");
  if (std::isinf(seconds)) return TimestampTz{{seconds > 0 ? kTimeInfinity : kTimeMinusInfinity}};
  const double micros = std::rint((seconds - static_cast<double>(kMicrosTo2000) / 1e6) * 1e6);
  if (!float_fits<int64_t>(micros)) return out_of_range(context, TypeId::Timestamp);
  const Result<Timestamp> time = make_timestamp(context, Int128{static_cast<int64_t>(micros)} + kMicrosTo2000);
  if (time.failed()) return Outcome::Failed;
  return TimestampTz{time.value};
}

void register_time_casts(Registry& registry) {
  registry.add_cast<midnight_of>(CastContext::Implicit).monotone_in(0);
  registry.add_cast<date_of>(CastContext::Assignment).monotone_in(0);
  registry.add<fit_timestamp>("$fit").monotone_in(0).also_with_time_zone();
  registry.add<from_unix_time>("to_timestamp");
}

}  // namespace freshet::functions
