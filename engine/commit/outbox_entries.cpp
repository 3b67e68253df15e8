#include "engine/commit/outbox_entries.h"

#include "engine/commit/outboxes.h"
#include "executor/rows.h"
#include "executor/state/row_format.h"
#include "formats/changes.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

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

/// Whether the rows of each chunk come once, and no later than the entry after it.
bool are_chunks_in_order(const Relation& sink, std::span<const OrderedTable> owed) {
  const RowFormat format(sink);
  if (!format.has_chunks()) return true;
  std::vector<bool> key(sink.columns.size());
  key[sink.key.front()] = true;
  Arena arena;
  std::string reached;
  bool in_order = true;
  merge(owed, [&](const OrderedTable::Entry& entry) {
    in_order = in_order && entry.key >= reached;
    if (!in_order || !format.is_chunk(entry.key)) return;
    in_order = entry.weight == 1;
    arena.reset();
    const Batch rows = format.rows_of(entry.key, key, arena);
    reached.clear();
    append_ordered(reached, rows, rows.size - 1, sink.key);
  });
  return in_order;
}

OrderedTable without_chunks(const Relation& sink, std::span<const OrderedTable> owed) {
  const RowFormat format(sink);
  OrderedTable rows;
  Arena arena;
  std::string single;
  merge(owed, [&](const OrderedTable::Entry& entry) {
    if (!format.is_chunk(entry.key)) return static_cast<void>(rows.add(entry.key, entry.weight, entry.shard));
    arena.reset();
    const Batch chunk = format.rows_of(entry.key, {}, arena);
    for (size_t row = 0; row < chunk.size; ++row) {
      format.encode(single, chunk, row);
      rows.add(single, entry.weight, entry.shard);
    }
  });
  return rows;
}

/// Makes the entries of an outbox from the rows that a sink owes.
class EntryWriter {
 public:
  EntryWriter(RowFiles& files, const Relation& sink, Epoch epoch, int64_t now)
      : sink_(sink), format_(sink), layout_(sink), stager_(files, sink), rows_(sink.columns), epoch_(epoch), now_(now) {
    stager_.set_decided();
  }

  std::vector<Piece> write(std::span<const OrderedTable> owed) {
    if (is_append_only_ || sink_.key.empty()) {
      for (const bool going : {true, false}) {
        if (going && is_append_only_) continue;
        merge(owed, [&](const OrderedTable::Entry& entry) {
          if ((entry.weight < 0) != going) return;
          format_.is_chunk(entry.key) ? add_chunk(entry) : add_alone(entry);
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

  void add_chunk(const OrderedTable::Entry& entry) {
    stage();
    Arena arena;
    const Batch rows = format_.rows_of(entry.key, {}, arena);
    kinds_.assign(rows.size, static_cast<int16_t>(ChangeKind::Insert));
    stage(rows);
  }

  void stage() {
    if (!kinds_.empty()) stage(rows_.take());
  }

  void stage(const Batch& rows) {
    Arena arena;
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
  const bool is_append_only_ = sink_.query->properties.append_only;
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

}  // namespace

std::vector<Piece> stage_outbox_entries(RowFiles& files, const Relation& sink, std::span<const OrderedTable> owed,
                                        uint64_t epoch, int64_t now) {
  EntryWriter writer(files, sink, epoch, now);
  if (are_chunks_in_order(sink, owed)) return writer.write(owed);
  const OrderedTable rows = without_chunks(sink, owed);
  return writer.write({&rows, 1});
}

uint64_t count_owed_rows(const Relation& sink, std::span<const OrderedTable> owed) {
  const RowFormat format(sink);
  const std::vector no_columns(sink.columns.size(), false);
  Arena arena;
  uint64_t rows = 0;
  merge(owed, [&](const OrderedTable::Entry& entry) {
    rows += entry.weight * (format.is_chunk(entry.key) ? format.rows_of(entry.key, no_columns, arena).size : 1);
  });
  return rows;
}

}  // namespace freshet
