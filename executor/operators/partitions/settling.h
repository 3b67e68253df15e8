#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "executor/operators/partitions/milestones.h"
#include "executor/state/cache_map.h"
#include "executor/state/key_timers.h"
#include "plan/reach.h"

namespace freshet {

/// The end of a partition: all that its changes can affect, and all that those rows read.
struct Tail {
  /// For a call whose frames start long before `rows`: the rows among which they start, and a summary of the rows from
  /// there on, which lie in all of those frames.
  struct FarStart {
    size_t call = 0;
    std::vector<PartitionCursor::Row> rows;
    int64_t skipped = 0;
    std::string fold;
  };

  Prefix prefix;  ///< Of what comes before `rows`.
  std::vector<PartitionCursor::Row> rows;
  size_t first_affected = 0;  ///< The rows before this one are only there to be read.
  std::vector<FarStart> far_starts;
  Arena entries;  ///< Of all those rows.
};

/// For a Window node that settles and has a Reach. Finds the tails of partitions without reading them from the start,
/// and drops the rows that no result can need again. A partition's base is the Prefix of the rows that were dropped.
class Settling : private Cache {
 public:
  Settling(FlowContext& context, const plan::Node& node, const plan::Reach& reach, Partitions& partitions);

  /// The caller then applies the partition's changes.
  void take_tail(Worker& worker, const PartitionCursor& partition, Tail& tail);

  /// Called on one thread, when no changes wait.
  void drop_settled(const Step& step);

  void forget(const Worker& worker, std::string_view partition);

 private:
  using Rows = Milestones::Rows;
  using LongPartitions = CacheMap<Milestones>;

  /// The milestones between which the frames of a sliding call start.
  struct Zone {
    size_t call;
    size_t first;
    size_t last;
  };

  void weigh() override;
  void shed(double part) override;

  int64_t time_of(const PartitionCursor::Row& row) const;
  int64_t passing_time(const PartitionCursor::Row& row) const;
  Milestones start_milestones(const Worker& worker, std::string_view partition);

  /// The first of `rows` within `extent` before a place in them. What lies at that place has the given time.
  size_t step_back(Rows rows, size_t place, int64_t time, const plan::Extent& extent) const;
  /// The first row that a change at `place` can affect, and the first within `back` of any such row.
  std::pair<size_t, size_t> involved(Rows rows, size_t place, int64_t time, const plan::Extent& back) const;

  void fill_tail(const Worker& worker, const PartitionCursor& partition, const Milestones& milestones, Tail& tail);
  bool read_from(const Worker& worker, PartitionCursor partition, const Milestones::Milestone& start, Tail& tail);
  std::pair<int64_t, int64_t> frame_starts(const plan::Frame::Edge& edge, const Tail& tail) const;
  Zone zone_of(size_t call, const Milestones& milestones, const Tail& tail) const;
  void drop(Worker& worker, Shard shard, std::string_view partition, int64_t horizon);

  const plan::Window& plan_;
  const Schema& input_;
  plan::Reach reach_;
  Partitions& partitions_;
  ShardedRows bases_;                 // The key of a partition, and then its base.
  KeyTimers timers_;                  // When to look for rows to drop.
  std::vector<LongPartitions> long_;  // By worker. The milestones of a short partition are made anew each time.
  MemoryCharge memory_{MemoryUse::Caches};
};

}  // namespace freshet
