#include "engine/commit/live_state.h"

#include <algorithm>
#include <array>

#include "catalog/flow_order.h"
#include "common/archive.h"
#include "common/overloaded.h"
#include "engine/builtin_relations.h"
#include "engine/commit/alterations.h"
#include "engine/commit/table_changes.h"
#include "engine/subscriptions/changes.h"
#include "engine/system_relations.h"
#include "executor/backfill/index_build.h"

namespace freshet {
namespace {

/// Whether the catalog has that relation with other indexes.
bool changes_indexes(const Catalog& catalog, const Relation& relation) {
  const RelationPtr old = catalog.find(relation.id);
  return old != nullptr && !std::ranges::equal(old->indexes, relation.indexes, {}, &Index::id, &Index::id);
}

/// Whether it takes the place of the view that has its id in the catalog.
bool is_replacement(const Catalog& catalog, const Relation& relation) {
  return relation.built_as && relation.built_as != catalog.find(relation.id)->built_as;
}

RelationState no_rows() { return {.rows = {IndexedRows()}}; }

}  // namespace

LiveState::LiveState(codegen::Compiler& compiler, ThreadPool& pool, RowFiles& files)
    : files_(files), graph_(compiler, pool) {
  auto catalog = std::make_shared<Catalog>();
  add_system_relations(*catalog);
  snapshot_.set_state(plan::kClockId, {});
  set_catalog(std::move(catalog));
  change_catalog({.change = {.relations = builtin_relations()}}, [] {});
}

void LiveState::apply(const Record& record, const std::function<void()>& log) {
  std::visit(Overloaded{[&](const CommitRecord& commit) { this->commit(commit, log); },
                        [&](const CatalogRecord& ddl) { change_catalog(ddl, log); },
                        [&](const ExpireRecord& expire) {
                          log();
                          this->expire(expire);
                        },
                        [&](const OutboxRecord& outboxes) {
                          log();
                          outboxes_.apply(outboxes);
                        }},
             record);
}

void LiveState::expire(const ExpireRecord& record) {
  if (catalog().find(record.stream)->sink) return outboxes_.expire(record.stream, record.first_kept_row);
  StreamHistory& stream = streams_.at(record.stream);
  stream.expire_before(record.first_kept_row);
  stream.release_idle_file();
  snapshot_.set_state(record.stream, {.stream = stream.state()});
}

LatestVersions LiveState::latest_versions(const Relation& versions) const {
  const Relation& table = *catalog().find(*versions.versions_of);
  return {table, versions, table_rows(table.id), streams_.at(versions.id).state().ended_keys};
}

void LiveState::commit(const CommitRecord& record, const std::function<void()>& log) {
  std::map<RelationId, IndexedRows> tables;
  std::map<RelationId, OrderedTable> ended_keys;
  std::vector<Write> implied;  // What versions do to their tables.
  const auto change_table = [&](const Write& write) {
    tables[write.relation] = apply_changes(*catalog().find(write.relation), table_rows(write.relation), write.pieces);
  };
  for (const Write& write : record.writes) {
    const Relation& relation = *catalog().find(write.relation);
    if (relation.kind == RelationKind::Table) {
      change_table(write);
    } else if (relation.versions_of && !write.pieces.empty()) {
      LatestVersions latest = latest_versions(relation);
      latest.add(write.pieces);
      ended_keys[relation.id] = latest.ended_keys();
      const Relation& table = *catalog().find(*relation.versions_of);
      Stager stager(files_, table);
      change_table(implied.emplace_back(Write{table.id, stage_changes(table, latest.changes().rows, stager)}));
    }
  }
  log();

  advance_clock(record.time);
  const auto starts_epoch = [&](const Write& write) {
    return rules_.looked_up.contains(write.relation) || rules_.taken_by_commit.contains(write.relation);
  };
  if (std::ranges::any_of(record.writes, starts_epoch) || std::ranges::any_of(implied, starts_epoch)) run_epoch();
  for (auto& [id, rows] : tables) snapshot_.set_state(id, {.rows = {std::move(rows)}});
  for (auto& [id, keys] : ended_keys) streams_.at(id).set_ended_keys(std::move(keys));
  for (const Write& write : record.writes) add_pending(write, record.time);
  for (const Write& write : implied) add_pending(write, record.time);
  for (const SourceAdvance& advance : record.advances) snapshot_.set_progress(advance.relation, advance.progress);
}

/// Views meet each row with the clock at the time of its commit, so a replay forgets and closes just what the first
/// run did.
void LiveState::advance_clock(int64_t time) {
  if (time <= clock()) return;
  if (rules_.clock_matters) run_epoch();
  snapshot_.set_state(plan::kClockId, {.stream = {.status = {.watermark = time}}});
  graph_.set_watermark({.id = plan::kClockId}, time);
  if (rules_.clock_matters) run_epoch();
}

void LiveState::add_pending(const Write& write, int64_t time) {
  Change& change = pending_[write.relation];
  change.relation = catalog().find(write.relation);
  change.watermark = write.watermark;
  const size_t first = change.pieces.size();
  change.pieces.insert(change.pieces.end(), write.pieces.begin(), write.pieces.end());
  for (const Piece& piece : write.pieces) pending_rows_ += piece.rows;
  if (const auto stream = streams_.find(write.relation); stream != streams_.end()) {
    stream->second.append(write, time, next_arrival_);
    next_arrival_ = number_rows(std::span(change.pieces).subspan(first), next_arrival_);
    if (!write.pieces.empty()) written_at_[write.relation] = snapshot_.epoch;
  }
}

void LiveState::set_catalog(std::shared_ptr<const Catalog> catalog) {
  rules_ = EpochRules(*catalog);
  snapshot_.catalog = std::move(catalog);
}

void LiveState::change_catalog(const CatalogRecord& record, const std::function<void()>& log) {
  const CatalogChange& change = record.change;
  record.prepare(snapshot_);
  if (record.index != nullptr) record.index->advance(snapshot_.state(change.relations.front().id).rows);
  auto changed = std::make_shared<Catalog>(catalog());
  changed->apply(change);
  Alterations alterations(change, snapshot_, *changed);
  std::map<RelationId, std::unique_ptr<View>> new_views;
  std::map<RelationId, IndexedRows> tables;  // Those that are new or have other indexes.
  for (const Write& write : record.writes) {
    tables[write.relation] = apply_changes(*changed->find(write.relation), {}, write.pieces);
  }
  for (const Relation& relation : change.relations) {
    const bool is_new = catalog().find(relation.id) == nullptr;
    if (relation.query && is_new) {
      const bool is_later = relation.build && relation.build->in_background;
      new_views[relation.id] =
          is_later ? nullptr : graph_.backfill(changed->find(relation.id), snapshot_, record.check);
    } else if (record.handover != nullptr && is_replacement(catalog(), relation)) {
      record.handover->advance(graph_.sides(relation.id, *relation.built_as));
      if (record.if_reaching_back && record.handover->reaches_back()) throw Error(*record.if_reaching_back);
    } else if (relation.kind == RelationKind::Table && (is_new || changes_indexes(catalog(), relation))) {
      IndexedRows& rows = tables[relation.id];
      if (!is_new) rows = table_rows(relation.id);
      if (record.index != nullptr) {
        const OrderedTable& entries = rows.ordered_by(&relation.indexes.back()) = record.index->parts().front();
        if (record.index->has_duplicates()) require_unique(relation, relation.indexes.back(), entries);
      }
      rows = reindex(relation, rows);
    }
  }
  log();

  for (const Relation& relation : change.relations) {
    if (is_replacement(catalog(), relation)) replace_view(changed->find(relation.id), record.handover);
  }
  for (const RelationId id : change.dropped) {
    if (catalog().find(id) == nullptr) continue;
    if (catalog().find(id)->sink) outboxes_.remove(*catalog().find(id));
    graph_.remove(id);
    streams_.erase(id);
    snapshot_.remove_state(id);
  }
  for (auto& [id, rows] : tables) snapshot_.set_state(id, {.rows = {std::move(rows)}});
  for (auto& [id, view] : new_views) {
    snapshot_.set_state(id, view != nullptr ? view->state() : no_rows());
    if (changed->find(id)->sink) outboxes_.add(*changed->find(id));
    if (view != nullptr) graph_.add(std::move(view));
  }
  for (const Relation& relation : change.relations) {
    if (const RelationPtr old = catalog().find(relation.id);
        old != nullptr && old->is_stored() && is_renamed(*old, relation)) {
      mark_changed(relation.id);
    }
    if (relation.kind == RelationKind::Stream) {
      const auto [stream, is_new] = streams_.try_emplace(relation.id, files_, relation.retention);
      if (is_new) snapshot_.set_state(relation.id, {.stream = stream->second.state()});
    } else if (const auto view = graph_.views().find(relation.id); view != graph_.views().end()) {
      if (record.index != nullptr) view->second->add_index(relation.indexes.back(), record.index->parts());
      view->second->redefine(changed->find(relation.id));
      snapshot_.set_state(relation.id, view->second->state());
    }
  }
  alterations.apply(snapshot_, streams_, graph_, pending_);
  set_catalog(std::move(changed));
  run_epoch();
}

void LiveState::replace_view(const RelationPtr& view, Handover* prepared) {
  std::unique_ptr<Handover> replayed;
  if (prepared == nullptr) {
    replayed = Handover::between(catalog().find(view->id), catalog().find(*view->built_as));
    replayed->advance(graph_.sides(view->id, *view->built_as));
  }
  for (const View* changed : graph_.replace(view, prepared != nullptr ? *prepared : *replayed)) {
    snapshot_.set_state(changed->relation().id, changed->state());
  }
  mark_changed(view->id);
}

void LiveState::run_epoch() {
  // What lookup joins read goes all the way through the views before their events set out.
  enum Round : uint8_t { LookedUpTables, LookedUpStreams, Rest };
  std::array<std::vector<Change>, 3> rounds;
  for (auto& [id, change] : std::exchange(pending_, {})) {
    const auto stream = streams_.find(id);
    const bool is_stream = stream != streams_.end();
    if (is_stream) snapshot_.set_state(id, {.stream = stream->second.state()});
    rounds[!rules_.looked_up.contains(id) ? Rest
           : is_stream                    ? LookedUpStreams
                                          : LookedUpTables]
        .push_back(std::move(change));
  }
  for (const auto& [id, epoch] : std::exchange(written_at_, {})) snapshot_.set_changed_at(id, epoch);
  pending_rows_ = 0;
  for (const std::vector<Change>& changes : rounds) {
    if (changes.empty() && &changes != &rounds[Rest]) continue;
    for (const View* view : graph_.run_epoch(changes)) snapshot_.set_state(view->relation().id, view->state());
  }
}

Checkpoint LiveState::save(LogPosition position) {
  Checkpoint checkpoint;
  Manifest manifest{.position = position,
                    .next_id = catalog().next_id(),
                    .catalog = catalog().contents(),
                    .clock = clock(),
                    .next_arrival = next_arrival_};
  for (const RelationPtr& relation : in_flow_order(catalog())) {
    const RelationId id = relation->id;
    if (!relation->is_stored()) continue;
    const StreamStatus& status = snapshot_.state(relation->sink ? relation->sink->outbox : id).stream.status;
    manifest.stored.push_back({id, status, snapshot_.changed_at(id)});
    if (const ConnectorProgress* progress = snapshot_.progress(id)) manifest.stored.back().progress = *progress;
    checkpoint.relations.push_back(relation->built_as.value_or(id));
    for (const Index& index : relation->indexes) checkpoint.relations.push_back(index.id);
    if (relation->sink) outboxes_.save(*relation, checkpoint);
    if (relation->query && !graph_.views().contains(id)) {
      manifest.stored.back().unbuilt = true;
    } else if (relation->query) {
      graph_.views().at(id)->save(checkpoint);
    } else if (relation->kind == RelationKind::Stream) {
      streams_.at(id).save({id, 0}, checkpoint);
    } else {
      const IndexedRows& table = snapshot_.state(id).rows.front();
      checkpoint.ordered.push_back({{id, 0}, {table.rows}});
      for (const auto& [index, entries] : table.indexes) checkpoint.ordered.push_back({{index, 0}, {entries}});
    }
  }
  checkpoint.manifest = to_bytes(manifest);
  return checkpoint;
}

LogPosition LiveState::load(CheckpointStore& store) {
  const std::optional<std::string> bytes = store.manifest();
  if (!bytes) return 0;
  const auto manifest = from_bytes<Manifest>(*bytes);
  advance_clock(manifest.clock);
  next_arrival_ = manifest.next_arrival;
  auto catalog = std::make_shared<Catalog>(*snapshot_.catalog);
  catalog->apply(manifest.catalog);
  for (const Manifest::Item& item : manifest.stored) {
    const RelationId id = item.relation;
    const RelationPtr relation = catalog->find(id);
    if (relation->sink) outboxes_.load(*relation, item.stream, store);
    if (item.unbuilt) {
      snapshot_.set_state(id, no_rows());
    } else if (relation->query) {
      graph_.add(graph_.load(relation, store));
      snapshot_.set_state(id, graph_.views().at(id)->state());
    } else if (relation->kind == RelationKind::Stream) {
      streams_.erase(id);  // A built-in one is there already.
      StreamHistory& stream = streams_.try_emplace(id, files_, relation->retention, item.stream).first->second;
      stream.load({id, 0}, store);
      graph_.set_watermark(*relation, item.stream.watermark);
      snapshot_.set_state(id, {.stream = stream.state()});
    } else if (relation->kind == RelationKind::Table) {
      IndexedRows table{store.load_ordered({id, 0}, 1).front()};
      for (const Index& index : relation->indexes)
        table.ordered_by(&index) = store.load_ordered({index.id, 0}, 1).front();
      snapshot_.set_state(id, {.rows = {std::move(table)}});
    }
    snapshot_.set_changed_at(id, item.changed_at);
    if (item.progress) snapshot_.set_progress(id, *item.progress);
  }
  catalog->reserve_ids_below(manifest.next_id);
  set_catalog(std::move(catalog));
  return manifest.position;
}

}  // namespace freshet
