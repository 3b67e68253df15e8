// Windows on a calendar. No zone changes its clocks twice within a day, or by more than a day.

#include "functions/time/window_grid.h"

#include <algorithm>

namespace freshet::functions {
namespace {

constexpr int64_t kEpochMonth = 1970 * int64_t{12};

/// The first instant after `before`, and not after `after`, that has the offset of `after`.
int64_t find_change(const Zone& zone, int64_t before, int64_t after) {
  const int64_t offset = zone.offset_at(after);
  while (after - before > 1) {
    const int64_t middle = before + (after - before) / 2;
    (zone.offset_at(middle) == offset ? after : before) = middle;
  }
  return after;
}

/// The latest time that the clocks have shown up to an instant.
int64_t latest_shown(const Zone& zone, int64_t instant) {
  const int64_t offset = zone.offset_at(instant);
  const int64_t earlier = zone.offset_at(instant - kMicrosPerDay);
  const int64_t set_back = earlier - offset;
  if (set_back <= 0 || zone.offset_at(instant - set_back) == offset) return instant + offset;
  return find_change(zone, instant - set_back, instant) - 1 + earlier;
}

/// The first instant at which the clocks show `local` or a later time.
int64_t first_showing(const Zone& zone, int64_t local) {
  const int64_t instant = local - zone.offset_of_local(local);
  const int64_t skipped = instant + zone.offset_at(instant) - local;
  if (skipped > 0) return find_change(zone, instant - skipped, instant);
  const int64_t earlier = zone.offset_at(instant - kMicrosPerDay);
  return zone.offset_at(local - earlier) == earlier ? std::min(instant, local - earlier) : instant;
}

}  // namespace

int64_t WindowGrid::calendar_tick_at(int64_t time) const {
  const int64_t local = (zone ? latest_shown(*zone, time) : time) - offset;
  if (unit == Unit::Microseconds) return local;
  const int64_t day = floor_div(local, kMicrosPerDay);
  if (unit == Unit::Days) return day;
  const CivilDate date = to_civil(day);
  return date.year * 12 + date.month - 1 - kEpochMonth;
}

int64_t WindowGrid::calendar_time_of(int64_t tick) const {
  if (unit == Unit::Months) {
    const int64_t month = tick + kEpochMonth;
    tick = to_days({floor_div(month, 12), static_cast<int>(floor_mod(month, 12)) + 1, 1});
  }
  const int64_t local = tick * (unit == Unit::Microseconds ? 1 : kMicrosPerDay) + offset;
  return zone ? first_showing(*zone, local) : local;
}

}  // namespace freshet::functions
