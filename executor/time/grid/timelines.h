#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_map>

#include "executor/time/grid/window_groups.h"
#include "storage/row_codec.h"

namespace freshet {

/// One worker's slices or sessions, in order of time for each key. The entries are in WindowGroups::state, and all else
/// here can be rebuilt from them. Progress is counted in marks: numbers of windows, or for sessions times.
class Timelines {
 public:
  using Entry = codegen::Entry;

  virtual ~Timelines() = default;

  /// Takes an entry that a checkpoint restored. What lies before the mark `closed` has been closed.
  virtual void adopt(Entry* entry, int64_t closed) = 0;

  /// Merges partial groups in, and unless only final rows are wanted rewrites each window that they touch once.
  virtual void absorb(std::span<Entry* const> partials, int64_t closed) = 0;

  /// Forgets what lies before a mark, after giving it if only final rows are wanted.
  virtual void close(int64_t mark) = 0;

  /// About how many keys close() would work on, counting no further than `enough`.
  virtual size_t count_due(int64_t mark, size_t enough) const = 0;
};

std::unique_ptr<Timelines> make_slice_timelines(WindowGroups& groups, Worker& worker);
std::unique_ptr<Timelines> make_session_timelines(WindowGroups& groups, Worker& worker);

/// A `Line` for each value of the node's keys, each with the mark at which it is next due.
template <class Line>
class LinesByKey {
 public:
  struct Timed : Line {
    const std::string* key = nullptr;
    uint64_t serial = 0;  ///< Orders those that are due together.
    std::optional<int64_t> due;
  };

  explicit LinesByKey(const WindowGroups& groups)
      : cells_(std::span(groups.layout.keys).first(groups.plan.key_count)) {}

  Timed& find_or_add(const codegen::Entry* entry) {
    key_.clear();
    for (const codegen::Cell& cell : cells_) append_ordered(key_, cell.type.layout(), cell.get(entry));
    const auto [place, added] = lines_.try_emplace(key_);
    if (added) {
      place->second.key = &place->first;
      place->second.serial = next_serial_++;
    }
    return place->second;
  }

  void set_due(Timed& line, int64_t mark) {
    if (line.due == mark) return;
    if (!line.due) {
      line.due = mark;
      timers_.insert(timers_.end(), {mark, line.serial, &line});
      return;
    }
    auto timer = timers_.extract(place_of(line));
    line.due = timer.value().mark = mark;
    timers_.insert(timers_.end(), std::move(timer));
  }

  /// The earliest, if it is due before `mark`. The caller makes it due later, or erases it.
  Timed* due_before(int64_t mark) const {
    return !timers_.empty() && timers_.begin()->mark < mark ? timers_.begin()->line : nullptr;
  }

  size_t count_due(int64_t mark, size_t enough) const {
    size_t count = 0;
    for (auto timer = timers_.begin(); timer != timers_.end() && timer->mark < mark && count < enough; ++timer) ++count;
    return count;
  }

  void erase(Timed& line) {
    timers_.erase(place_of(line));
    lines_.erase(lines_.find(*line.key));
  }

 private:
  struct Timer {
    int64_t mark;
    uint64_t serial;
    Timed* line;

    bool operator<(const Timer& other) const { return mark != other.mark ? mark < other.mark : serial < other.serial; }
  };

  auto place_of(Timed& line) {
    return timers_.begin()->line == &line ? timers_.begin() : timers_.find({*line.due, line.serial, &line});
  }

  std::span<const codegen::Cell> cells_;
  std::unordered_map<std::string, Timed> lines_;
  std::set<Timer> timers_;
  std::string key_;
  uint64_t next_serial_ = 0;
};

}  // namespace freshet
