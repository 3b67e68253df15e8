#include "engine/commit/outboxes.h"

#include <algorithm>

#include "engine/system_relations.h"
#include "executor/rows.h"
#include "formats/changes.h"

namespace freshet {
namespace {

constexpr Retention kUntilDelivered{.micros = INT64_MAX, .bytes = INT64_MAX};

bool is_append_only(const Relation& sink) { return sink.query->properties.append_only; }

bool has_rows(std::span<const OrderedTable> parts) { return !std::ranges::all_of(parts, &OrderedTable::empty); }

/// Calls `visit` with the entries of all parts, in order.
void merge(std::span<const OrderedTable> parts, const auto& visit) {
  const auto is_later = [](const auto& a, const auto& b) { return a.entry().key > b.entry().key; };
  std::vector<OrderedTable::Cursor> heap;
  for (const OrderedTable& part : parts) {
    if (!part.empty()) heap.push_back(part.seek({}));
  }
  std::ranges::make_heap(heap, is_later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, is_later);
    visit(heap.back().entry());
    heap.back().next();
    if (heap.back().valid()) {
      std::ranges::push_heap(heap, is_later);
    } else {
      heap.pop_back();
    }
  }
}

/// Makes the entries of an outbox from the rows that a sink owes.
class EntryWriter {
 public:
  EntryWriter(RowFiles& files, const Relation& sink, Epoch epoch, int64_t now)
      : sink_(sink), format_(sink), layout_(sink), stager_(files, sink), rows_(sink.columns), epoch_(epoch), now_(now) {
    stager_.set_decided();
  }

  std::vector<Piece> write(std::span<const OrderedTable> owed) {
    if (is_append_only(sink_) || sink_.key.empty()) {
      for (const bool going : {true, false}) {
        if (going && is_append_only(sink_)) continue;
        merge(owed, [&](const OrderedTable::Entry& entry) {
          if ((entry.weight < 0) == going) add_alone(entry);
        });
      }
    } else {
      write_by_key(owed);
    }
    stage();
    return std::move(pieces_);
  }

 private:
  static constexpr size_t kPieceBytes = size_t{1} << 20;

  /// The key is unique, so it has at most a row that goes and a row that comes.
  void write_by_key(std::span<const OrderedTable> owed) {
    const auto head = [&](std::string_view entry) {
      return entry.substr(0, entry.size() - format_.row_of(entry).size());
    };
    std::optional<OrderedTable::Entry> held;
    std::string held_key;
    merge(owed, [&](const OrderedTable::Entry& entry) {
      if (held && head(held->key) == head(entry.key) && (held->weight < 0) != (entry.weight < 0)) {
        add(entry.weight < 0 ? entry : *held, ChangeKind::Before);
        add(entry.weight < 0 ? *held : entry, ChangeKind::After);
        held.reset();
        return;
      }
      if (held) add_alone(*held);
      held = {held_key = entry.key, entry.weight};
    });
    if (held) add_alone(*held);
  }

  void add_alone(const OrderedTable::Entry& entry) {
    add(entry, entry.weight < 0 ? ChangeKind::Delete : ChangeKind::Insert);
  }

  void add(const OrderedTable::Entry& entry, ChangeKind kind) {
    rows_.add(format_.row_of(entry.key), std::abs(entry.weight));
    kinds_.push_back(static_cast<int16_t>(kind));
    bytes_ += entry.key.size();
    if (kind != ChangeKind::Before && (rows_.full() || bytes_ >= kPieceBytes)) stage();
  }

  void stage() {
    if (kinds_.empty()) return;
    Arena arena;
    const Batch rows = rows_.take();
    Batch entries = Batch::allocate({layout_.columns.begin() + layout_.kind, layout_.columns.end()}, rows.size, arena);
    entries.columns.insert(entries.columns.begin(), rows.columns.begin(), rows.columns.begin() + layout_.kind);
    std::ranges::copy(kinds_, entries.columns[layout_.kind].as<int16_t>());
    for (size_t row = 0; row < rows.size; ++row) entries.columns[layout_.copies].as<int64_t>()[row] = rows.weight(row);
    std::fill_n(entries.columns[layout_.epoch].as<int64_t>(), rows.size, static_cast<int64_t>(epoch_));
    std::fill_n(entries.columns[layout_.time].as<int64_t>(), rows.size, now_);
    pieces_.push_back(stager_.stage(entries));
    kinds_.clear();
    bytes_ = 0;
  }

  const Relation& sink_;
  const RowFormat format_;
  const OutboxLayout layout_;
  Stager stager_;
  RowGatherer rows_;
  const Epoch epoch_;
  const int64_t now_;
  std::vector<int16_t> kinds_;
  size_t bytes_ = 0;
  std::vector<Piece> pieces_;
};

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
      write.pieces = EntryWriter(files_, sink, snapshot_.epoch, now).write(owed);
    } else {
      merge(owed, [&](const OrderedTable::Entry& entry) { write.late_rows += entry.weight; });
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
