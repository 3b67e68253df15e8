#include "engine/commit/outboxes.h"

#include <algorithm>

#include "engine/commit/outbox_entries.h"
#include "engine/system_relations.h"
#include "formats/changes.h"

namespace freshet {
namespace {

constexpr Retention kUntilDelivered{.micros = INT64_MAX, .bytes = INT64_MAX};

bool is_append_only(const Relation& sink) { return sink.query->properties.append_only; }

bool has_rows(std::span<const OrderedTable> parts) { return !std::ranges::all_of(parts, &OrderedTable::empty); }

/// The rows that cancel a piece of an outbox.
Batch undoing(const OutboxLayout& layout, const Piece& piece, Arena& arena) {
  Batch rows = piece.read(layout.columns, std::vector(layout.columns.size(), true), arena);
  rows.weights = arena.allocate<int64_t>(rows.size);
  for (size_t row = 0; row < rows.size; ++row) {
    const auto kind = static_cast<ChangeKind>(rows.columns[layout.kind].as<int16_t>()[row]);
    const int64_t copies = rows.columns[layout.copies].as<int64_t>()[row];
    rows.weights[row] = kind == ChangeKind::Delete || kind == ChangeKind::Before ? copies : -copies;
  }
  rows.columns.resize(layout.kind);
  return rows;
}

}  // namespace

OutboxLayout::OutboxLayout(const Relation& sink)
    : kind(sink.visible_columns + sink.sink->routing_columns),
      columns(sink.columns.begin(), sink.columns.begin() + kind) {
  for (const TypeId type : {TypeId::Int16, TypeId::Int64, TypeId::Int64, TypeId::TimestampTz}) {
    columns.push_back({.type = type, .nullable = false});
  }
}

SinkBlock block_of(const Relation& sink, const Snapshot& snapshot) {
  const ConnectorProgress* progress = snapshot.progress(sink.id);
  if (progress != nullptr && progress->generation == sink.connector->generation) return SinkBlock::Failed;
  for (const RelationPtr& input : upstream_relations(*sink.query, *snapshot.catalog)) {
    if (!input->stopped.empty()) return SinkBlock::Held;
    if (input->fail_on_error && has_rows(snapshot.state(input->id).errors)) return SinkBlock::Held;
  }
  const uint64_t spooled = snapshot.state(sink.sink->outbox).stream.status.bytes_retained;
  return spooled >= static_cast<uint64_t>(sink.sink->spool_bytes) ? SinkBlock::Full : SinkBlock::None;
}

void Outboxes::add(const Relation& sink) {
  histories_.try_emplace(sink.id, files_, kUntilDelivered);
  snapshot_.set_state(sink.sink->outbox, {.stream = histories_.at(sink.id).state()});
}

void Outboxes::remove(const Relation& sink) {
  histories_.erase(sink.id);
  snapshot_.remove_state(sink.sink->outbox);
}

void Outboxes::save(const Relation& sink, Checkpoint& checkpoint) {
  checkpoint.relations.push_back(sink.sink->outbox);
  histories_.at(sink.id).save({sink.sink->outbox, 0}, checkpoint);
}

void Outboxes::load(const Relation& sink, StreamStatus status, CheckpointStore& store) {
  StreamHistory& history = histories_.try_emplace(sink.id, files_, kUntilDelivered, status).first->second;
  history.load({sink.sink->outbox, 0}, store);
  snapshot_.set_state(sink.sink->outbox, {.stream = history.state()});
}

OutboxRecord Outboxes::collect(int64_t now) {
  OutboxRecord record{.time = now};
  for (const auto& [id, history] : histories_) {
    const Relation& sink = *snapshot_.catalog->find(id);
    if (sink.build) continue;
    View& view = *graph_.views().at(id);
    if (!view.has_rows()) continue;
    const SinkBlock block = block_of(sink, snapshot_);
    if (block == SinkBlock::Held || (block == SinkBlock::Full && !is_append_only(sink))) continue;

    const std::vector<OrderedTable> owed = view.take_rows();
    Write& write = record.writes.emplace_back(Write{id});
    if (block == SinkBlock::None) {
      write.pieces = stage_outbox_entries(files_, sink, owed, snapshot_.epoch, now);
    } else {
      write.late_rows = count_owed_rows(sink, owed);
    }
  }
  return record;
}

/// A replay may settle what SQL leaves open in another way. An updating sink then still owes the difference. An
/// append-only one has sent each row in one of its forms, and cannot take it back.
void Outboxes::settle(const OutboxRecord& record) {
  for (const Write& write : record.writes) {
    View& view = *graph_.views().at(write.relation);
    if (is_append_only(view.relation())) {
      view.take_rows();
      continue;
    }
    const OutboxLayout layout(view.relation());
    for (const Piece& piece : write.pieces) {
      Arena arena;
      view.add_rows(undoing(layout, piece, arena));
    }
  }
}

void Outboxes::apply(const OutboxRecord& record) {
  for (const Write& write : record.writes) {
    StreamHistory& history = histories_.at(write.relation);
    history.append(write, record.time, static_cast<int64_t>(history.state().status.rows_accepted));
    if (write.late_rows > 0) {
      snapshot_.set_progress(write.relation, {snapshot_.catalog->find(write.relation)->connector->generation});
    }
    snapshot_.set_state(write.relation, graph_.views().at(write.relation)->state());
    show(write.relation);
  }
}

/// An outbox is emptied all the time, so it keeps a file that is still small.
void Outboxes::expire(RelationId sink, uint64_t position) {
  histories_.at(sink).expire_before(position);
  show(sink);
}

void Outboxes::show(RelationId sink) {
  snapshot_.set_state(snapshot_.catalog->find(sink)->sink->outbox, {.stream = histories_.at(sink).state()});
}

}  // namespace freshet
