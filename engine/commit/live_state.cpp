#include "engine/commit/live_state.h"

#include "common/archive.h"
#include "common/overloaded.h"
#include "engine/commit/table_changes.h"
#include "engine/system_relations.h"

namespace freshet {

LiveState::LiveState(codegen::Compiler& compiler, ThreadPool& pool, RowFiles& files)
    : files_(files), graph_(compiler, pool) {
  auto catalog = std::make_shared<Catalog>();
  add_system_relations(*catalog);
  snapshot_.catalog = std::move(catalog);
}

void LiveState::apply(const Record& record, const std::function<void()>& log) {
  std::visit(Overloaded{[&](const CommitRecord& commit) { this->commit(commit, log); },
                        [&](const CreateRecord& create) { this->create(create, log); },
                        [&](const ReindexRecord& change) { change_indexes(change, log); },
                        [&](const DropRecord& drop) {
                          log();
                          this->drop(drop);
                        },
                        [&](const ExpireRecord& expire) {
                          log();
                          StreamHistory& stream = streams_.at(expire.stream);
                          stream.expire_before(expire.first_kept_row);
                          snapshot_.set_state(expire.stream, {.stream = stream.state()});
                        }},
             record);
}

void LiveState::commit(const CommitRecord& record, const std::function<void()>& log) {
  std::map<RelationId, IndexedRows> tables;
  for (const Write& write : record.writes) {
    if (streams_.contains(write.relation)) continue;
    tables[write.relation] =
        apply_changes(*catalog().find(write.relation), snapshot_.state(write.relation).rows.front(), write.pieces);
  }
  log();

  for (auto& [id, rows] : tables) snapshot_.set_state(id, {.rows = {std::move(rows)}});
  for (const Write& write : record.writes) {
    if (const auto stream = streams_.find(write.relation); stream != streams_.end()) {
      stream->second.append(write, record.time);
    }
    Change& change = pending_[write.relation];
    change.relation = catalog().find(write.relation);
    change.pieces.insert(change.pieces.end(), write.pieces.begin(), write.pieces.end());
    change.watermark = write.watermark;
    for (const Piece& piece : write.pieces) pending_rows_ += piece.rows;
  }
}

void LiveState::create(const CreateRecord& record, const std::function<void()>& log) {
  auto catalog = std::make_shared<Catalog>(*snapshot_.catalog);
  std::map<RelationId, std::unique_ptr<View>> views;
  for (const Relation& relation : record.relations) {
    catalog->add(relation);
    if (relation.is_view()) views[relation.id] = graph_.backfill(catalog->find(relation.id), snapshot_);
  }
  for (const SqlFunction& function : record.functions) catalog->add(function);
  for (const std::string& schema : record.schemas) catalog->add_schema(schema);
  std::map<RelationId, IndexedRows> tables;
  for (const Write& write : record.writes) {
    tables[write.relation] = apply_changes(*catalog->find(write.relation), {}, write.pieces);
  }
  log();

  for (const Relation& relation : record.relations) {
    if (relation.is_view()) {
      snapshot_.set_state(relation.id, views[relation.id]->state());
      graph_.add(std::move(views[relation.id]));
    } else if (relation.kind == RelationKind::Stream) {
      const StreamHistory& stream = streams_.try_emplace(relation.id, files_, relation.retention).first->second;
      snapshot_.set_state(relation.id, {.stream = stream.state()});
    } else if (relation.kind == RelationKind::Table) {
      snapshot_.set_state(relation.id, {.rows = {reindex(relation, tables[relation.id])}});
    }
  }
  snapshot_.catalog = std::move(catalog);
}

void LiveState::change_indexes(const ReindexRecord& record, const std::function<void()>& log) {
  auto catalog = std::make_shared<Catalog>(*snapshot_.catalog);
  std::map<RelationId, IndexedRows> tables;
  for (const Relation& relation : record.relations) {
    catalog->add(relation);
    if (!relation.is_view()) tables[relation.id] = reindex(relation, snapshot_.state(relation.id).rows.front());
  }
  log();

  for (const Relation& relation : record.relations) {
    if (relation.is_view()) {
      View& view = *graph_.views().at(relation.id);
      view.set_indexes(relation.indexes);
      snapshot_.set_state(relation.id, view.state());
    } else {
      snapshot_.set_state(relation.id, {.rows = {std::move(tables[relation.id])}});
    }
  }
  snapshot_.catalog = std::move(catalog);
}

void LiveState::drop(const DropRecord& record) {
  auto catalog = std::make_shared<Catalog>(*snapshot_.catalog);
  for (const RelationId id : record.objects) {
    graph_.remove(id);
    streams_.erase(id);
    snapshot_.remove_state(id);
    catalog->remove(id);
  }
  for (const std::string& schema : record.schemas) catalog->remove_schema(schema);
  snapshot_.catalog = std::move(catalog);
}

void LiveState::run_epoch() {
  std::vector<Change> changes;
  for (auto& [id, change] : std::exchange(pending_, {})) {
    if (const auto stream = streams_.find(id); stream != streams_.end()) {
      snapshot_.set_state(id, {.stream = stream->second.state()});
    }
    changes.push_back(std::move(change));
  }
  pending_rows_ = 0;
  for (const View* view : graph_.run_epoch(changes)) snapshot_.set_state(view->relation().id, view->state());
}

Checkpoint LiveState::save(LogPosition position) {
  Checkpoint checkpoint;
  Manifest manifest{position, catalog().next_id()};
  for (const auto& [id, relation] : catalog().relations()) {
    if (relation->kind == RelationKind::System) continue;
    manifest.relations.push_back({*relation});
    if (!relation->is_stored()) continue;
    checkpoint.relations.push_back(id);
    for (const Index& index : relation->indexes) checkpoint.relations.push_back(index.id);
    if (relation->is_view()) {
      graph_.views().at(id)->save(checkpoint);
    } else if (relation->kind == RelationKind::Stream) {
      manifest.relations.back().stream = snapshot_.state(id).stream.status;
      streams_.at(id).save({id, 0}, checkpoint);
    } else {
      const IndexedRows& table = snapshot_.state(id).rows.front();
      checkpoint.ordered.push_back({{id, 0}, {table.rows}});
      for (const auto& [index, entries] : table.indexes) checkpoint.ordered.push_back({{index, 0}, {entries}});
    }
  }
  for (const auto& [id, function] : catalog().functions()) manifest.functions.push_back(*function);
  manifest.schemas.assign(catalog().schemas().begin(), catalog().schemas().end());
  checkpoint.manifest = to_bytes(manifest);
  return checkpoint;
}

LogPosition LiveState::load(CheckpointStore& store) {
  const std::optional<std::string> bytes = store.manifest();
  if (!bytes) return 0;
  auto manifest = from_bytes<Manifest>(*bytes);
  auto catalog = std::make_shared<Catalog>(*snapshot_.catalog);
  for (Manifest::Item& item : manifest.relations) {
    const RelationId id = item.relation.id;
    catalog->add(std::move(item.relation));
    const RelationPtr relation = catalog->find(id);
    if (relation->is_view()) {
      std::unique_ptr<View> view = graph_.load(relation, store);
      snapshot_.set_state(id, view->state());
      graph_.add(std::move(view));
    } else if (relation->kind == RelationKind::Stream) {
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
  }
  for (SqlFunction& function : manifest.functions) catalog->add(std::move(function));
  for (std::string& schema : manifest.schemas) catalog->add_schema(std::move(schema));
  catalog->reserve_ids_below(manifest.next_id);
  snapshot_.catalog = std::move(catalog);
  return manifest.position;
}

}  // namespace freshet
