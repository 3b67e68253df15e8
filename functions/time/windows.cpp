// Windows over event time.

#include "functions/builtins.h"
#include "functions/time/window_grid.h"
#include "functions/times.h"

namespace freshet::functions {

inline constexpr int64_t kWindowTimeLag = 1'000;

/// The start of the window that holds `time`, plus `shift`.
[[gnu::always_inline]] inline Result<Timestamp> window_point(CallContext& context, Timestamp time, int64_t size,
                                                             int64_t offset, int64_t shift) {
  if (size <= 0) return fail(context, sqlstate::kInvalidParameterValue, "window size must be greater than zero");
  if (!time.is_finite()) return time;
  int64_t elapsed = floor_mod(time.micros, size) - (offset == 0 ? 0 : floor_mod(offset, size));
  if (elapsed < 0) elapsed += size;
  int64_t point = 0;
  if (__builtin_add_overflow(time.micros, shift - elapsed, &point) || !Timestamp::in_range(point)) {
    return out_of_range(context, TypeId::Timestamp);
  }
  return Timestamp{point};
}

Result<Timestamp> window_start(CallContext& context, Timestamp time, int64_t size, int64_t offset) {
  return window_point(context, time, size, offset, 0);
}

Result<Timestamp> window_end(CallContext& context, Timestamp time, int64_t size, int64_t offset) {
  return window_point(context, time, size, offset, size);
}

Result<Timestamp> window_time(CallContext& context, Timestamp time, int64_t size, int64_t offset) {
  return window_point(context, time, size, offset, std::max<int64_t>(size, 0) - kWindowTimeLag);
}

Result<Timestamp> date_bin(CallContext& context, Interval stride, Timestamp time, Timestamp origin) {
  if (!time.is_finite()) return time;
  if (!origin.is_finite()) return fail(context, sqlstate::kDatetimeFieldOverflow, "origin out of range");
  if (stride.months != 0) {
    return fail(context, sqlstate::kFeatureNotSupported,
                "timestamps cannot be binned into intervals containing months or years");
  }
  if (!fits<int64_t>(stride.span())) return out_of_range(context, TypeId::Interval);
  const auto size = static_cast<int64_t>(stride.span());
  if (size <= 0) return fail(context, sqlstate::kDatetimeFieldOverflow, "stride must be greater than zero");
  return window_point(context, time, size, origin.micros, 0);
}

enum class GridPoint : uint8_t { FirstStart, FirstEnd, Slice };

/// A bound of the first window that ends after `time`, or the slice that holds it. An infinite time is in no slice.
template <class R, GridPoint kPoint>
R on_grid(CallContext& context, Timestamp time, bool cumulative, int32_t unit, int64_t step, int64_t size,
          int64_t offset, std::string_view zone_name) {
  if (step <= 0 || size <= 0) {
    return fail(context, sqlstate::kInvalidParameterValue, "window size must be greater than zero");
  }
  if (!time.is_finite()) {
    if constexpr (kPoint == GridPoint::Slice) {
      return Outcome::Null;
    } else {
      return time;
    }
  }
  WindowGrid grid{cumulative, static_cast<WindowGrid::Unit>(unit), step, size, offset};
  if (!zone_name.empty()) {
    const Result<Zone> zone = zone_in_force(context, zone_name);
    if (zone.failed()) return Outcome::Failed;
    grid.zone = zone.value;
  }
  if (!grid.admits(time.micros)) return out_of_range(context, TypeId::Timestamp);
  const int64_t tick = grid.tick_at(time.micros);
  if constexpr (kPoint == GridPoint::Slice) {
    return grid.slice_of(tick);
  } else {
    const int64_t window = grid.first_window(tick);
    return Timestamp{grid.time_of(kPoint == GridPoint::FirstStart ? grid.start(window) : grid.end(window))};
  }
}

/// Stands for a bound of HOP or SESSION until the binder finds the same window in GROUP BY.
Result<Timestamp> group_window(CallContext& context, Timestamp /*time*/, std::string_view /*windowing*/,
                               bool /*is_end*/) {
  return fail(context, sqlstate::kGroupingError, "the bounds of a window need the same window in GROUP BY");
}

void register_windows(Registry& registry) {
  registry.add<window_start>("$window_start").monotone_in(0).also_with_time_zone();
  registry.add<window_end>("$window_end").monotone_in(0).also_with_time_zone();
  registry.add<window_time>("$window_time").monotone_in(0).also_with_time_zone();
  registry.add<on_grid<Result<Timestamp>, GridPoint::FirstStart>>("$first_window_start")
      .monotone_in(0)
      .also_with_time_zone();
  registry.add<on_grid<Result<Timestamp>, GridPoint::FirstEnd>>("$first_window_end")
      .monotone_in(0)
      .also_with_time_zone();
  registry.add<on_grid<NullableResult<int64_t>, GridPoint::Slice>>("$window_slice").also_with_time_zone();
  registry.add<group_window>("$group_window").also_with_time_zone();
  registry.add<date_bin>("date_bin").monotone_in(1).also_with_time_zone();
}

}  // namespace freshet::functions
