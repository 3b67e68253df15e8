#pragma once

#include <deque>

#include "executor/operator.h"
#include "executor/rows.h"
#include "executor/state/timed_rows.h"

namespace freshet {

/// Whole rows that wait for a time. A row's shard depends on all its columns, so opposite changes meet.
class HeldRows {
 public:
  /// Adds its table to the context's.
  HeldRows(FlowContext& context, const Schema& schema);

  /// A row waits for the time in a column, which is not NULL, or with no column for the next release.
  void hold(Worker& worker, const Batch& batch, std::optional<uint32_t> time);

  /// Gives up the rows that are complete at `bound`.
  void release(int64_t bound, const std::function<void(Worker&, const Batch&)>& consume);

 private:
  std::vector<uint32_t> columns_;
  TimedRows rows_;
  std::deque<RowGatherer> released_;  // For each worker.
};

}  // namespace freshet
