#pragma once

#include "executor/state/sharded_rows.h"

namespace freshet {

/// Weighted byte strings, each with the time at which it falls due. Opposite changes with one time and shard cancel.
class TimedRows {
 public:
  explicit TimedRows(Crew& crew) : crew_(crew), rows_(crew) {}

  ShardedRows& table() { return rows_; }

  void add(const Worker& worker, Shard shard, int64_t time, std::string_view bytes, int64_t weight);

  /// Delivers what was added, and removes all that is complete at `bound`. Each worker gives its entries to `visit`,
  /// earliest first and without their times, and then calls `done`. The bytes stay valid until that returns.
  void take_due(
      int64_t bound, const std::function<void(Worker&, const OrderedTable::Entry&)>& visit,
      const std::function<void(Worker&)>& done = [](Worker&) {});

 private:
  Crew& crew_;
  ShardedRows rows_;  // The ordered time, and then the bytes.
};

}  // namespace freshet
