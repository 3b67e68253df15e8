#pragma once

// How changes go into dataflows a bounded step at a time, in live running and in a backfill alike.

#include <unordered_map>

#include "catalog/catalog.h"
#include "executor/outlet.h"
#include "executor/state/piece.h"

namespace freshet {

/// These bound what operators gather between two exchanges, and make the waits at them rare.
inline constexpr uint64_t kStepRowsPerWorker = 65'536;
inline constexpr uint64_t kStepBytesPerWorker = uint64_t{16} << 20;

/// What an epoch brings to one stream or table.
struct Change {
  RelationPtr relation;
  std::vector<Piece> pieces;
  int64_t watermark = kTimeMinusInfinity;  ///< After all of them.
};

using ProgressMap = std::unordered_map<RelationId, Progress>;

/// The horizon of a relation at a watermark.
Progress progress_at(const Relation& relation, int64_t watermark);

/// It reads and publishes in `progress`, which outlives it. Threads may do both at once for different ids, if those
/// that they publish are there already.
Step step_at(ProgressMap& progress, int64_t now, bool last);

/// Pushes a change into an outlet, about `step_rows` at a time, and moves its relation's progress along. `pushed` is
/// told each time how many rows it was. If more are to come it must finish the step, and otherwise the caller does.
void feed(const Change& change, const Outlet& outlet, Crew& crew, ProgressMap& progress, uint64_t step_rows,
          const std::function<void(uint64_t rows, bool more)>& pushed);

}  // namespace freshet
