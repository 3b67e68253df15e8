#include "executor/steps.h"

#include <algorithm>

namespace freshet {

Progress progress_at(const Relation& relation, int64_t watermark) {
  return {watermark, relation.event_time ? relation.event_time->horizon_at(watermark) : watermark};
}

Step step_at(ProgressMap& progress, int64_t now, bool last) {
  return {.last = last,
          .progress = [&progress](RelationId id) { return progress[id]; },
          .publish = [&progress](RelationId id, Progress reached) { progress[id] = reached; },
          .now = now};
}

void feed(const Change& change, std::span<const Dataflow::Inlet> inlets, Crew& crew, ProgressMap& progress,
          uint64_t step_rows, const std::function<void(uint64_t rows, bool more)>& pushed) {
  const Relation& relation = *change.relation;
  const Progress goal = progress_at(relation, change.watermark);
  const std::span<const Piece> pieces = inlets.empty() ? std::span<const Piece>() : change.pieces;
  const std::vector<bool> wanted = wanted_columns(inlets, relation.columns.size());

  // From each piece on, the least time to come. It stays finite, since an infinite watermark ends the input.
  std::vector<int64_t> least_to_come(pieces.size() + 1, kTimeInfinity - 1);
  for (size_t i = pieces.size(); i-- > 0;) least_to_come[i] = std::min(least_to_come[i + 1], pieces[i].min_time);

  for (size_t end = 0; end < pieces.size();) {
    std::atomic<size_t> next = end;
    uint64_t rows = 0;
    for (uint64_t bytes = 0; end < pieces.size() && rows < step_rows && bytes < kStepBytesPerWorker * crew.size();) {
      const Piece& piece = pieces[end++];
      rows += piece.rows - piece.expired_rows;
      bytes += piece.bytes.size() + piece.size;
    }
    crew.each(rows * inlets.size(), [&](Worker& worker) {
      for (size_t i = next++; i < end; i = next++) {
        const Scratch scratch(worker);
        const Batch batch = pieces[i].read(relation, wanted, *scratch);
        for (const Dataflow::Inlet& inlet : inlets) inlet.push(worker, batch);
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
