#pragma once

#include <functional>
#include <memory>
#include <span>

#include "executor/operators/join/changes.h"
#include "storage/ordered_table.h"

namespace freshet::join {

/// Knows which rows of a side have a match, for one worker and one step. It is made before the step changes any table.
class MatchTracker {
 public:
  using Flip = std::function<void(std::string_view entry, int64_t weight, bool matched)>;

  virtual ~MatchTracker() = default;

  /// Asked before any table changes, or after settle().
  virtual bool has_match(const Change& change) = 0;

  /// Notes that an entry has gained or lost so many matches.
  virtual void count(std::string_view /*entry*/, Shard /*shard*/, int64_t /*matches*/) {}

  /// Called once all tables have changed. Gives `flip` the stored rows that had no match and have one, or the reverse.
  virtual void settle(const Flip& flip) = 0;
};

/// For a join with no condition and at most one range. It keeps nothing and needs no count(): one search of the other
/// side tells which rows of a key have a match.
std::unique_ptr<MatchTracker> track_by_search(const OrderedTable& rows, const Side& other_side,
                                              const OrderedTable& other_rows, std::span<const Change> other_changes);

/// For any join. `counts` has the entries that have a match, with the number of their matches as the weight.
std::unique_ptr<MatchTracker> track_by_count(const OrderedTable& rows, OrderedTable& counts);

}  // namespace freshet::join
