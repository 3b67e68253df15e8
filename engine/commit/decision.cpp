#include "engine/commit/decision.h"

#include <algorithm>

#include "engine/commit/lateness.h"
#include "engine/ingest/keys.h"
#include "executor/state/widening.h"

namespace freshet {
namespace {

/// Stages the rows of a stream again, after `change` has altered each batch in place.
void rewrite(const Relation& stream, RowFiles& files, Write& write, const auto& change) {
  Stager stager(files, stream);
  Arena arena;
  for (Piece& piece : write.pieces) {
    arena.reset();
    const Batch batch = piece.read_stored(stream, arena);
    change(batch);
    piece = stager.stage(batch);
  }
}

bool ends_a_key(const Relation& versions, const Write& write) {
  std::vector<bool> wanted(versions.arrival.value());
  wanted.back() = true;
  return !read_pieces(versions, write.pieces, {wanted}, [](const Batch& batch) {
    return std::ranges::count(std::span(batch.columns.back().as<bool>(), batch.size), true) == 0;
  });
}

}  // namespace

CommitRecord decide_commit(const LiveState& state, RowFiles& files, CommitRecord proposal,
                           std::vector<Notice>& notices) {
  const int64_t time = proposal.time;
  CommitRecord record{.time = time, .advances = std::move(proposal.advances)};
  for (Write& write : proposal.writes) {
    const RelationPtr relation = state.catalog().find(write.relation);
    if (relation == nullptr) throw dropped_meanwhile();
    if (write.columns && !write.pieces.empty()) require_backfills(*relation, *write.columns);
    if (relation->versions) {
      apply_changes(*relation, state.table_rows(relation->id), write.pieces);
      continue;
    }
    if (relation->processing_time) {
      rewrite(*relation, files, write, [&](const Batch& batch) {
        std::fill_n(batch.columns[*relation->processing_time].as<int64_t>(), batch.size, time);
      });
    }
    if (relation->event_time) {
      const int64_t watermark = state.streams().at(relation->id).state().status.watermark;
      if (relation->versions_of && !write.from_source && ends_a_key(*relation, write)) {
        LatestVersions latest = state.latest_versions(*relation);
        rewrite(*relation, files, write, [&](const Batch& batch) { latest.add(batch, watermark); });
      }
      std::vector<Piece> late = judge_event_times(*relation, watermark, time, files, write, notices);
      if (!late.empty()) record.writes.push_back({relation->event_time->late_stream, std::move(late)});
    }
    record.writes.push_back(std::move(write));
  }
  for (SourceAdvance& advance : record.advances) {
    if (state.catalog().find(advance.relation) == nullptr) throw dropped_meanwhile();
    if (!advance.recipe) continue;
    advance.recipe->rows = count_rows(std::ranges::find(record.writes, advance.relation, &Write::relation)->pieces);
  }
  settle_ingest_key(state, files, record, notices);
  return record;
}

}  // namespace freshet
