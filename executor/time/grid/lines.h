#pragma once

#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "executor/time/grid/window_groups.h"

namespace freshet {

/// A `Line` for each value of the node's keys, each with the mark at which it is next due. A line keeps no copy of its
/// key: `Line::any()` gives one of its entries, so a new line must get one before the next search.
template <class Line>
class LinesByKey {
 public:
  using Entry = codegen::Entry;

  struct Timed : Line {
    std::optional<int64_t> due;
    size_t place = 0;  ///< Among those that are due together.
    uint64_t hash = 0;
    Heat heat = 0;  ///< 0 while it is vacant.
  };

  explicit LinesByKey(const WindowGroups& groups) : groups_(groups), buckets_(kFewestBuckets) {}

  /// Start loading what find_or_add() reads, in two stages that should lie some rows apart.
  void prefetch_bucket(const Entry* entry) const { __builtin_prefetch(&buckets_[groups_.key_hash(entry) & mask()]); }
  void prefetch_line(const Entry* entry) const { prefetch(buckets_[groups_.key_hash(entry) & mask()].line); }

  /// Whether there is a line for the entry, which this warms.
  bool use(const Entry* entry) {
    Timed* line = bucket_for(entry, groups_.key_hash(entry)).line;
    if (line != nullptr) line->heat = warmed(line->heat, arrivals_);
    return line != nullptr;
  }

  Timed& find_or_add(const Entry* entry) {
    if (2 * (lines_.size() - vacant_.size()) >= buckets_.size()) grow();
    const uint64_t hash = groups_.key_hash(entry);
    Bucket& bucket = bucket_for(entry, hash);
    if (bucket.line != nullptr) return *bucket.line;
    if (vacant_.empty()) vacant_.push_back(&lines_.emplace_back());
    Timed* line = vacant_.back();
    vacant_.pop_back();
    line->hash = hash;
    line->heat = warmed(0, arrivals_);
    bucket = {hash, line};
    return *line;
  }

  /// Erases that part of the lines, after giving each to `visit`.
  void take_coldest(double part, const auto& visit) {
    Coldest coldest;
    for (const Timed& line : lines_) {
      if (line.heat != 0) coldest.count(line.heat);
    }
    coldest.choose(part);
    for (Timed& line : lines_) {
      if (!coldest.takes(line.heat)) {
        line.heat = coldest.cooled(line.heat);
        continue;
      }
      visit(line);
      cancel(line);
      erase(line);
    }
  }

  void set_due(Timed& line, int64_t mark) {
    if (line.due == mark) return;
    cancel(line);
    std::vector<Timed*>& together = timers_[mark];
    line.due = mark;
    line.place = together.size();
    together.push_back(&line);
  }

  /// Gives `visit` each line that is due before `mark`, and when it was due. `visit` makes it due again from `mark`
  /// on, or erases it.
  void take_due(int64_t mark, const auto& visit) {
    constexpr size_t kLead = 4;
    while (!timers_.empty() && timers_.begin()->first < mark) {
      const auto timer = timers_.extract(timers_.begin());
      const std::vector<Timed*>& due = timer.mapped();
      for (size_t i = 0; i < due.size(); ++i) {
        if (i + 2 * kLead < due.size()) prefetch(due[i + 2 * kLead]);
        if (i + kLead < due.size()) due[i + kLead]->prefetch_entries();
        due[i]->due.reset();
        visit(*due[i], timer.key());
      }
    }
  }

  size_t count_due(int64_t mark, size_t enough) const {
    size_t count = 0;
    for (auto timer = timers_.begin(); timer != timers_.end() && timer->first < mark && count < enough; ++timer) {
      count += timer->second.size();
    }
    return count;
  }

  /// The line is not due.
  void erase(Timed& line) {
    size_t hole = line.hash & mask();
    while (buckets_[hole].line != &line) hole = (hole + 1) & mask();
    // Later buckets of the run move back where their probes would otherwise stop at the hole.
    for (size_t i = (hole + 1) & mask(); buckets_[i].line != nullptr; i = (i + 1) & mask()) {
      if (((i - buckets_[i].hash) & mask()) >= ((i - hole) & mask())) buckets_[std::exchange(hole, i)] = buckets_[i];
    }
    buckets_[hole] = {};
    line = {};
    vacant_.push_back(&line);
  }

 private:
  static constexpr size_t kFewestBuckets = 16;

  struct Bucket {
    uint64_t hash = 0;
    Timed* line = nullptr;
  };

  static void prefetch(const Timed* line) {
    for (size_t at = 0; line != nullptr && at < sizeof *line; at += kCacheLine) {
      __builtin_prefetch(reinterpret_cast<const char*>(line) + at);
    }
  }

  size_t mask() const { return buckets_.size() - 1; }

  /// The one that has the line of the entry, or else the empty one where that belongs.
  Bucket& bucket_for(const Entry* entry, uint64_t hash) {
    for (size_t at = hash & mask();; at = (at + 1) & mask()) {
      Bucket& bucket = buckets_[at];
      if (bucket.line == nullptr || (bucket.hash == hash && groups_.same_keys(bucket.line->any(), entry)))
        return bucket;
    }
  }

  void grow() {
    for (const Bucket& bucket : std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size()))) {
      if (bucket.line == nullptr) continue;
      size_t at = bucket.hash & mask();
      while (buckets_[at].line != nullptr) at = (at + 1) & mask();
      buckets_[at] = bucket;
    }
  }

  void cancel(Timed& line) {
    if (!line.due) return;
    const auto timer = timers_.find(*line.due);
    std::vector<Timed*>& together = timer->second;
    together.back()->place = line.place;
    together[line.place] = together.back();
    together.pop_back();
    if (together.empty()) timers_.erase(timer);
  }

  const WindowGroups& groups_;
  std::vector<Bucket> buckets_;
  std::deque<Timed> lines_;
  std::vector<Timed*> vacant_;
  std::map<int64_t, std::vector<Timed*>> timers_;
  uint32_t arrivals_ = 0;
};

}  // namespace freshet
