#include "engine/commit/alterations.h"

#include "executor/state/widening.h"

namespace freshet {

Alterations::Alterations(const CatalogChange& change, const Snapshot& snapshot, Catalog& changed) {
  for (const Relation& after : change.relations) {
    const RelationPtr before = snapshot.catalog->find(after.id);
    if (before == nullptr) continue;
    if (after.kind == RelationKind::Stream) {
      prepare_stream(*before, after, snapshot, changed);
    } else if (after.kind == RelationKind::Table && has_gained_columns(*before, after)) {
      tables_[after.id] = widen(*before, after, snapshot.state(after.id).rows.front());
    } else if (after.stopped != before->stopped) {
      stopped_.push_back(changed.find(after.id));
    } else if (after.state_ttl != before->state_ttl || after.row_retention != before->row_retention) {
      views_.push_back(changed.find(after.id));
    }
  }
}

void Alterations::prepare_stream(const Relation& before, const Relation& after, const Snapshot& snapshot,
                                 Catalog& changed) {
  const StreamState& history = snapshot.state(after.id).stream;
  if (has_gained_columns(before, after)) {
    if (!history.extents.empty()) require_backfills(after, before.visible_columns);
    if (const std::optional<RelationId> table = after.versions_of) {
      ended_keys_[after.id] = widen(*snapshot.catalog->find(*table), *changed.find(*table), history.ended_keys);
    }
  }
  if (after.event_time && after.event_time->allowed_lateness != before.event_time->allowed_lateness) {
    // Views have freed what lies behind the horizon.
    Relation floored = after;
    floored.event_time->least_horizon = before.event_time->horizon_at(history.status.watermark);
    changed.add(std::move(floored));
    horizons_.push_back({.relation = changed.find(after.id), .watermark = history.status.watermark});
  }
  streams_.push_back(changed.find(after.id));
}

void Alterations::apply(Snapshot& snapshot, std::map<RelationId, StreamHistory>& streams, ViewGraph& graph,
                        std::map<RelationId, Change>& pending) {
  for (auto& [id, rows] : tables_) {
    const Epoch changed_at = snapshot.changed_at(id);  // To a subscriber, these are the rows that it has.
    snapshot.set_state(id, {.rows = {std::move(rows)}});
    snapshot.set_changed_at(id, changed_at);
  }
  for (auto& [id, keys] : ended_keys_) streams.at(id).set_ended_keys(std::move(keys));
  for (const RelationPtr& stream : streams_) {
    StreamHistory& history = streams.at(stream->id);
    history.set_retention(stream->retention);
    snapshot.set_state(stream->id, {.stream = history.state()});
  }
  for (const RelationPtr& view : views_) graph.follow_options(*view);
  for (const RelationPtr& view : stopped_) snapshot.set_state(view->id, graph.stop(view).state());
  for (Change& horizon : horizons_) pending[horizon.relation->id] = std::move(horizon);
}

}  // namespace freshet
