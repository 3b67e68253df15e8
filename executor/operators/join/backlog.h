#pragma once

#include <mutex>

#include "executor/kept_batches.h"
#include "executor/operators/join/changes.h"
#include "executor/operators/join/hash_index.h"
#include "executor/state/timed_chunks.h"

namespace freshet::join {

/// Rows of the busier side of an inner join that are kept as they came, in the hope that they expire before an index
/// would have paid. The side is append-only. Changes of the other side read through them all, but for those that a
/// bound on the time rules out. Once that reading has cost what indexing would, they are indexed after all.
class Backlog {
 public:
  /// Rows expire by the time in `column`.
  Backlog(FlowContext& context, const plan::Node& node, uint32_t column, const Pairing& pairing);

  bool empty() const { return chunks_.size() == 0; }

  /// Between steps: whether the side is the busier, and the other has no backlog.
  void set_wanted(bool is_wanted) { is_open_ = is_wanted && has_room(); }

  /// False if the batch must go the usual way.
  bool admit(const Worker& worker, const Batch& batch);

  /// Then each worker tells of its share of the other side's changes.
  void note_other_changes(Worker& worker, std::span<const Change> changes);

  /// When those are stored: joins them with the rows so far, and the admitted rows with `other_rows`. Then forgets the
  /// rows that are complete at `bound`.
  void finish(const ShardedRows& other_rows, int64_t bound);

  /// Hands over the rows that are now to be indexed, and returns how many.
  size_t release(const std::function<void(Worker&, const Batch&)>& index);

 private:
  bool has_room() const;
  int64_t least_time_sought() const;
  void read_through();

  Crew& crew_;
  const plan::Node& node_;
  uint32_t column_;
  Pairing pairing_;
  std::vector<bool> searched_columns_;
  TimedChunks chunks_;  // By their greatest time.
  KeptBatches admitted_;
  bool is_open_ = false;
  int64_t credit_ = 0;  // Rows that may still be read through.
  std::atomic<int64_t> rows_to_refuse_ = 0;

  std::mutex mutex_;
  std::unique_ptr<HashIndex> other_changes_;
};

}  // namespace freshet::join
