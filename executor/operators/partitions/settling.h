#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "executor/operators/partitions/partitions.h"
#include "executor/operators/partitions/prefix.h"
#include "executor/state/key_timers.h"
#include "plan/reach.h"

namespace freshet {

/// The end of a partition: all that its changes can affect, and all that those rows read.
struct Tail {
  Prefix prefix;  ///< Of what comes before `rows`.
  std::vector<PartitionCursor::Row> rows;
  size_t first_affected = 0;  ///< The rows before this one are only there to be read.
};

/// For a Window node that settles and has a Reach. Finds the tails of partitions without reading them from the start,
/// and drops the rows that no result can need again.
///
/// Every few rows there is a milestone, which has the Prefix of the rows before it. A partition's base is a
/// milestone that stands for the rows that were dropped.
class Settling {
 public:
  Settling(FlowContext& context, const plan::Node& node, const plan::Reach& reach, Partitions& partitions);

  /// Also brings the milestones up to date with the partition's changes, which the caller then applies.
  void take_tail(Worker& worker, PartitionCursor& partition, Tail& tail);

  /// Called on one thread, when no changes wait.
  void drop_settled(const Step& step);

  void forget(const Worker& worker, std::string_view partition);

 private:
  using Rows = std::span<const PartitionCursor::Row>;

  int64_t time_of(const PartitionCursor::Row& row) const;
  int64_t passing_time(const PartitionCursor::Row& row) const;
  bool are_peers(Rows rows, size_t a, size_t b) const;

  /// The first of `rows` within `extent` before a place in them. What lies at that place has the given time.
  size_t step_back(Rows rows, size_t place, int64_t time, const plan::Extent& extent) const;
  /// The first row that a change at `place` can affect, and the first that any such row reads.
  std::pair<size_t, size_t> involved(Rows rows, size_t place, int64_t time) const;

  /// Extends `prefix` over the rows from `begin` to `end`.
  void extend(Worker& worker, Prefix& prefix, Rows rows, size_t begin, size_t end) const;
  void add_milestone(const Worker& worker, Shard shard, std::string_view partition, std::string key,
                     const Prefix& prefix);
  void erase_milestones(const Worker& worker, std::string_view partition, std::string_view from,
                        std::string_view until);
  void drop(Worker& worker, Shard shard, std::string_view partition, int64_t horizon);

  const plan::Window& plan_;
  const Schema& input_;
  plan::Reach reach_;
  bool folds_;
  Partitions& partitions_;
  ShardedRows milestones_;
  KeyTimers timers_;  // When to look for rows to drop.
};

}  // namespace freshet
