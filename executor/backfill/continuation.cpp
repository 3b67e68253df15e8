#include "executor/backfill/continuation.h"

#include <algorithm>

#include "executor/backfill/strike_shown.h"
#include "executor/rows.h"
#include "executor/state/stored_changes.h"
#include "plan/timing.h"
#include "storage/chunk.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

/// For each column of the new view, the old one that has its values in the rows that are kept.
std::vector<std::optional<uint32_t>> sources_of(const Relation& old, const Relation& next) {
  std::vector<std::optional<uint32_t>> sources(next.columns.size());
  for (uint32_t i = 0; i < old.visible_columns; ++i) sources[i] = i;
  // The hidden columns of ORDER BY.
  for (uint32_t from = old.visible_columns, to = next.visible_columns;
       from < old.arrival.value_or(old.columns.size()) && to < next.arrival.value_or(next.columns.size());
       ++from, ++to) {
    if (old.columns[from].type == next.columns[to].type) sources[to] = from;
  }
  if (next.arrival) sources[*next.arrival] = old.arrival;
  return sources;
}

std::string ordered_time(int64_t time) {
  std::string bytes;
  append_ordered(bytes, Layout::Int64, &time);
  return bytes;
}

bool has_prefix(const OrderedTable& table, std::string_view prefix) { return table.last_with_prefix(prefix).valid(); }

class Continuation : public Handover {
 public:
  Continuation(RelationPtr old, RelationPtr next)
      : old_(std::move(old)), next_(std::move(next)), sources_(sources_of(*old_, *next_)) {
    stores_alike_ = sources_.size() == old_->columns.size() &&
                    std::ranges::equal(sources_, first_columns(sources_.size())) &&
                    std::ranges::equal(old_->indexes, next_->indexes, {}, &Index::columns, &Index::columns);
  }

  size_t advance(const Sides& sides) override {
    kept_.resize(sides.old.state.rows.size());
    const int64_t since = next_->seam ? std::min(bound_of(sides.old), bound_of(sides.next)) : kTimeInfinity;
    size_t changes = 0;
    if (!stores_alike_ || next_->seam) {
      changes += for_each_change(*old_, seen_.old.state.rows, sides.old.state.rows, [&](const StoredChange& change) {
        if (!stores_alike_) convert(change);
        note_recent(change.rows, since, shown_, false);
      });
    }
    if (next_->seam) {
      changes += for_each_change(*next_, seen_.next.state.rows, sides.next.state.rows,
                                 [&](const StoredChange& change) { note_recent(change.rows, since, given_, true); });
    }
    seen_ = sides;
    return changes;
  }

  bool reaches_back() const override { return next_lags(seen_); }

  void complete(View& next) override {
    if (stores_alike_) share_rows();
    const NetRows owed = match_recent();
    next.adopt(std::move(kept_), seen_.old.state.view_rows);
    owed.read([&](const Batch& rows) { next.add_rows(rows); });
    if (next_->seam) next.note_shown(std::move(shown_));
  }

 private:
  int64_t bound_of(const Side& side) const {
    const auto found = side.bounds.find(next_->seam->time);
    return found != side.bounds.end() ? found->second : kTimeInfinity;
  }

  void share_rows() {
    for (size_t part = 0; part < kept_.size(); ++part) {
      const IndexedRows& rows = seen_.old.state.rows[part];
      kept_[part].rows = rows.rows;
      for (size_t i = 0; i < old_->indexes.size(); ++i) {
        const auto entries = rows.indexes.find(old_->indexes[i].id);
        if (entries != rows.indexes.end()) kept_[part].indexes[next_->indexes[i].id] = entries->second;
      }
    }
  }

  Batch widened(const Batch& rows) {
    arena_.reset();
    Batch wide = Batch::allocate(next_->columns, rows.size, arena_);
    wide.weights = rows.weights;
    for (uint32_t i = 0; i < wide.columns.size(); ++i) {
      Column& column = wide.columns[i];
      if (sources_[i]) {
        column = rows.columns[*sources_[i]];
      } else {
        // Rows with no arrival count as the earliest.
        std::memset(column.values, 0, rows.size * column.type.width());
        std::fill_n(column.nulls, rows.size, i != next_->arrival);
      }
    }
    return wide;
  }

  /// An entry keeps its serial, so the one that retention takes away later is found again.
  void convert(const StoredChange& change) {
    const Batch rows = widened(change.rows);
    IndexedRows& part = kept_[change.part];
    std::string entry(change.entry.key.substr(0, RowFormat::kSerialBytes));
    if (RowFormat(*old_).is_chunk(change.entry.key)) {
      append_chunk(entry += RowFormat::kChunkMark, rows);
    } else {
      append_packed(entry, rows, 0);
    }
    part.rows.add(entry, change.entry.weight, change.entry.shard);
    for (const Index& index : next_->indexes) {
      for (size_t row = 0; row < rows.size; ++row) {
        RowFormat(*next_, &index).encode(entry, rows, row);
        part.indexes[index.id].add(entry, rows.weight(row), change.entry.shard);
      }
    }
  }

  /// The two queries may decide a row at different moments only if its time is not behind both their frontiers.
  void note_recent(const Batch& rows, int64_t since, OrderedTable& recent, bool whole) const {
    if (!next_->seam) return;
    for (size_t row = 0; row < rows.size; ++row) {
      Seam seam = *next_->seam;
      const auto* time = static_cast<const int64_t*>(rows.columns[seam.time].at(row));
      // A row that retention has dropped was shown all the same.
      if (time == nullptr || is_complete(*time, since) || rows.weight(row) < 0) continue;
      if (whole) {
        seam.width = static_cast<uint32_t>(rows.columns.size());
      } else if (old_->built_as) {
        // An earlier query may have shown the row before its last columns were added. Its time is not NULL.
        while (rows.columns[seam.width - 1].at(row) == nullptr) --seam.width;
      }
      recent.add(ShownRows::entry_of(seam, rows, row), rows.weight(row), 0);
    }
  }

  /// Leaves in `shown_` what only the old query has given, and returns what the new one owes.
  NetRows match_recent() {
    NetRows unmatched(next_->columns);
    RowGatherer lone(next_->columns);
    for (auto cursor = given_.seek({}); cursor.valid(); cursor.next()) {
      std::string_view packed = cursor.entry().key;
      skip_ordered(packed, Layout::Int64);
      lone.add(packed, cursor.entry().weight);
      Batch row = lone.take();
      int64_t excess = strike_shown(shown_, *next_->seam, row, 0);
      if (excess <= 0) continue;
      row.weights = &excess;
      unmatched.add(row, 1);
    }

    NetRows owed(next_->columns);
    if (!plan::waits_for_watermark(*old_->query)) return owed;
    unmatched.read([&](const Batch& rows) {
      for (size_t row = 0; row < rows.size; ++row) {
        // A row of the same time that only the old query gave is taken for this one, put another way.
        const int64_t time = rows.columns[next_->seam->time].as<int64_t>()[row];
        if (is_complete(time, bound_of(seen_.old)) || has_prefix(shown_, ordered_time(time))) continue;
        owed.add(rows.slice(row, 1), 1);
      }
    });
    return owed;
  }

  const RelationPtr old_;
  const RelationPtr next_;
  const std::vector<std::optional<uint32_t>> sources_;
  bool stores_alike_ = false;
  Sides seen_;
  std::vector<IndexedRows> kept_;
  OrderedTable shown_;  // Recent rows of the old view, as ShownRows keeps them.
  OrderedTable given_;  // The same of the new one, with all their columns.
  Arena arena_;
};

}  // namespace

std::unique_ptr<Handover> make_continuation(RelationPtr old, RelationPtr next) {
  return std::make_unique<Continuation>(std::move(old), std::move(next));
}

}  // namespace freshet
