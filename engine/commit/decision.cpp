#include "engine/commit/decision.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "engine/commit/lateness.h"
#include "engine/ingest/keys.h"
#include "executor/state/widening.h"

namespace freshet {
namespace {

/// Stages the rows of a stream again, after `change` has altered each batch in place.
void rewrite(const Relation& stream, RowFiles& files, auto&& pieces, const auto& change) {
  Stager stager(files, stream);
  Arena arena;
  for (Piece& piece : pieces) {
    arena.reset();
    const Batch batch = piece.read_stored(stream, arena);
    change(batch);
    piece = stager.stage(batch);
  }
}

/// Small pieces get the time itself, so that a stream's history can join those of many commits.
void stamp(const Relation& stream, int64_t time, RowFiles& files, Write& write) {
  for (Piece& piece : write.pieces) {
    piece.stamp = time;
    if (!stream.event_time || stream.event_time->column == stream.processing_time)
      piece.min_time = piece.max_time = time;
  }
  rewrite(stream, files, write.pieces | std::views::filter(std::not_fn(&Piece::in_file)), [](const Batch&) {});
}

/// Since the rows were staged, a view may have come to read more of their columns, or the stream to keep them.
void restore_columns(const Catalog& catalog, const Relation& stream, RowFiles& files, Write& write) {
  if (std::ranges::all_of(write.pieces, [](const Piece& piece) { return piece.remainder == nullptr; })) return;
  const std::vector<bool> logged = logged_columns(catalog, stream, stream.visible_columns);
  const auto lacks_some = [&](const Piece& piece) { return piece.remainder && piece.remainder->has_any(logged); };
  if (std::ranges::any_of(write.pieces, lacks_some)) rewrite(stream, files, write.pieces, [](const Batch&) {});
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
    restore_columns(state.catalog(), *relation, files, write);
    if (relation->processing_time) stamp(*relation, time, files, write);
    if (relation->event_time) {
      const int64_t watermark = state.streams().at(relation->id).state().status.watermark;
      if (relation->versions_of && !write.from_source && ends_a_key(*relation, write)) {
        LatestVersions latest = state.latest_versions(*relation);
        rewrite(*relation, files, write.pieces, [&](const Batch& batch) { latest.add(batch, watermark); });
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
