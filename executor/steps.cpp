#include "executor/steps.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "storage/memory_budget.h"

namespace freshet {
namespace {

/// A step visits a leaf several times: to take a row back and to give the new one, to thaw a group and to freeze it. So
/// while leaves come from disk, steps shrink until those that one reads stay in memory to its end.
class StepSizer {
 public:
  uint64_t rows_that_fit() {
    constexpr uint64_t kFewestRows = 1024;
    constexpr uint64_t kFewReads = 64;
    const MemoryUsage memory = memory_usage();
    const std::scoped_lock lock(mutex_);
    const uint64_t reads = memory.cache_misses - std::exchange(reads_, memory.cache_misses);
    const uint64_t rows = std::exchange(rows_, 0);
    if (reads < kFewReads || memory.held < memory.budget / 2) return limit_ = std::min(2 * limit_, kAny);
    const uint64_t room = memory.leaves / sizeof(TreeNode) / 4;
    return limit_ = std::clamp(rows * room / reads, kFewestRows, kAny);
  }

  void note_step(uint64_t rows) {
    const std::scoped_lock lock(mutex_);
    rows_ += rows;
  }

 private:
  static constexpr uint64_t kAny = uint64_t{1} << 30;

  std::mutex mutex_;
  uint64_t limit_ = kAny;
  uint64_t reads_ = 0;
  uint64_t rows_ = 0;  // Since the reads were last looked at.
};

/// The leaves in memory belong to the whole process.
StepSizer sizer;

}  // namespace

Progress progress_at(const Relation& relation, int64_t watermark) {
  return {watermark, relation.event_time ? relation.event_time->horizon_at(watermark) : watermark};
}

Step step_at(ProgressMap& progress, int64_t now, bool last) {
  return {.last = last,
          .progress = [&progress](RelationId id) { return progress.contains(id) ? progress.at(id) : Progress(); },
          .publish = [&progress](RelationId id, Progress reached) { progress[id] = reached; },
          .now = now};
}

void feed(const Change& change, const Outlet& outlet, Crew& crew, ProgressMap& progress, uint64_t step_rows,
          const std::function<void(uint64_t rows, bool more)>& pushed) {
  const Relation& relation = *change.relation;
  const std::span<const Dataflow::Inlet> inlets = outlet.inlets();
  const Progress goal = progress_at(relation, change.watermark);
  const std::span<const Piece> pieces = inlets.empty() ? std::span<const Piece>() : change.pieces;
  const std::vector<bool> wanted = wanted_columns(inlets, relation.columns.size());

  // From each piece on, the least time to come. It stays finite, since an infinite watermark ends the input.
  std::vector<int64_t> least_to_come(pieces.size() + 1, kTimeInfinity - 1);
  for (size_t i = pieces.size(); i-- > 0;) least_to_come[i] = std::min(least_to_come[i + 1], pieces[i].min_time);

  for (size_t end = 0; end < pieces.size();) {
    std::atomic<size_t> next = end;
    const uint64_t most_rows = std::min(step_rows, sizer.rows_that_fit());
    uint64_t rows = 0;
    for (uint64_t bytes = 0; end < pieces.size() && rows < most_rows && bytes < kStepBytesPerWorker * crew.size();) {
      const Piece& piece = pieces[end++];
      rows += piece.rows - piece.expired_rows;
      bytes += piece.logged_bytes();
    }
    sizer.note_step(rows);
    const size_t rows_in_push = std::min<size_t>(outlet.rows_worth_gathering(), rows / crew.size());
    crew.each(rows * (rows_in_push > 0 ? 1 : inlets.size()), [&](Worker& worker) {
      for (size_t i = 0; i < end;) {
        const Scratch scratch(worker);
        std::vector<Batch> batches;
        for (size_t gathered = 0; gathered <= rows_in_push && (i = next++) < end; gathered += batches.back().size) {
          batches.push_back(pieces[i].read(relation, wanted, *scratch));
        }
        outlet.push(worker, batches);
      }
    });
    for (const auto mark : {&Progress::watermark, &Progress::horizon}) {
      int64_t& reached = progress[relation.id].*mark;
      reached = std::max(reached, std::min(goal.*mark, least_to_come[end]));
    }
    pushed(rows, end < pieces.size());
  }
  progress[relation.id] = goal;
}

}  // namespace freshet
