#pragma once

#include <atomic>
#include <functional>

#include "common/batch.h"
#include "executor/state/sharded_rows.h"

namespace freshet {

/// Whole batches that wait, in the order of a time that is given with each. A batch stays with the worker that adds it,
/// and costs a tenth of what its rows would one by one. Its size is that of all their rows.
class TimedChunks : public StateTable {
 public:
  struct Chunk {
    int64_t time = 0;
    size_t rows = 0;
    int64_t copies = 1;
    std::string_view bytes;
  };

  /// Gets chunks for as long as it returns true.
  using Visitor = std::function<bool(const Chunk&)>;

  /// Fewer rows are better kept one by one.
  static constexpr size_t kFewestRows = 128;

  /// The least and the greatest time in a batch that is worth a chunk and can be one: it has enough rows, all of weight
  /// 1, and no time is NULL.
  static std::optional<std::pair<int64_t, int64_t>> span_if_fit(const Batch& batch, uint32_t time_column);

  TimedChunks(Crew& crew, const Schema& schema) : schema_(schema), entries_(crew) {}

  void add(const Worker& worker, int64_t time, const Batch& batch);

  void visit(const Worker& worker, int64_t from, const Visitor& visit) const;

  /// Removes the earliest chunks, those for which `take` returns true.
  void take_first(const Worker& worker, const Visitor& take);

  /// False if the worker has none.
  bool take_last(const Worker& worker, const std::function<void(const Chunk&)>& take);

  /// Only the `wanted` columns get values; all of them if it is empty. Long text may point into the chunk.
  Batch read(const Chunk& chunk, std::vector<bool> wanted, Arena& arena) const;

  size_t size() const override { return rows_; }
  size_t bytes() const override { return entries_.bytes(); }
  void save(StateId id, Checkpoint& checkpoint) override;
  void load(StateId id, CheckpointStore& store) override;

 private:
  const Schema& schema_;
  ShardedRows entries_;  // The time and the number of rows as ordered values, and then the chunk.
  std::atomic<size_t> rows_ = 0;
  size_t saved_rows_ = 0;
};

}  // namespace freshet
