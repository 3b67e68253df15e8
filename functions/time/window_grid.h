#pragma once

// The arithmetic of hopping and cumulating windows. Time is counted in ticks of one unit from the epoch plus an offset.
// Windows are numbered, and their starts and ends never decrease with their numbers. A slice is a stretch of ticks with
// no start or end inside it, so all its rows lie in the same windows. It is known by its first tick.

#include <optional>

#include "functions/time/zone.h"

namespace freshet::functions {

struct WindowGrid {
  enum class Unit : uint8_t { Microseconds, Days, Months };

  bool cumulative = false;  ///< Then `size` is a multiple of `step`.
  Unit unit = Unit::Microseconds;
  int64_t step = 1;
  int64_t size = 1;
  int64_t offset = 0;  ///< Microseconds.
  /// Ticks follow its clocks, but stand still while those repeat a time. Skipped ticks all fall on one instant.
  std::optional<Zone> zone;

  /// Whether the bounds of all windows near a time are timestamps. The rest take only such times.
  bool admits(int64_t time) const {
    const int64_t longest_tick = unit == Unit::Microseconds ? 1 : (unit == Unit::Days ? 1 : 31) * kMicrosPerDay;
    const int64_t reach = (size + step) * longest_tick + (offset < 0 ? -offset : offset) + 2 * kMaxZoneOffset;
    return time >= Timestamp::kFirst + reach && time < Timestamp::kEnd - reach;
  }

  /// The last tick that is not after `time`, and when a tick is.
  int64_t tick_at(int64_t time) const { return is_fixed() ? time - offset : calendar_tick_at(time); }
  int64_t time_of(int64_t tick) const { return is_fixed() ? tick + offset : calendar_time_of(tick); }

  int64_t start(int64_t window) const { return cumulative ? floor_div(window * step, size) * size : window * step; }
  int64_t end(int64_t window) const { return window * step + (cumulative ? step : size); }

  /// The first window that ends after a tick, and the last that does not start after it. A tick between two windows has
  /// a first that is greater than its last.
  int64_t first_window(int64_t tick) const {
    return cumulative ? floor_div(tick, step) : floor_div(tick - size, step) + 1;
  }
  int64_t last_window(int64_t tick) const {
    return cumulative ? (floor_div(tick, size) + 1) * (size / step) - 1 : floor_div(tick, step);
  }

  int64_t slice_of(int64_t tick) const {
    const int64_t elapsed = floor_mod(tick, step);
    const int64_t ends_at = size % step;
    return tick - elapsed + (elapsed >= ends_at ? ends_at : 0);
  }

  /// Whether skipped ticks leave a window with the bounds of the one before. It is then left out.
  bool repeats(int64_t window) const {
    return zone && time_of(end(window)) == time_of(end(window - 1)) &&
           time_of(start(window)) == time_of(start(window - 1));
  }

  bool is_fixed() const { return unit == Unit::Microseconds && !zone; }
  int64_t calendar_tick_at(int64_t time) const;
  int64_t calendar_time_of(int64_t tick) const;
};

}  // namespace freshet::functions
