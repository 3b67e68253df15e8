#include "engine/commit/table_changes.h"

#include <algorithm>

#include "executor/rows.h"
#include "executor/snapshot.h"
#include "executor/state/row_format.h"
#include "executor/state/sum_cursor.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

bool has_null(const Batch& batch, size_t row, std::span<const uint32_t> columns) {
  return std::ranges::any_of(columns, [&](uint32_t column) { return batch.columns[column].nulls[row] != 0; });
}

/// Such as "Key (a, b)=(1, 2)".
std::string describe_key(const Relation& table, std::span<const uint32_t> columns, const Batch& batch, size_t row) {
  std::string names;
  for (const uint32_t column : columns) names += (names.empty() ? "" : ", ") + table.columns[column].name;
  return "Key (" + names + ")=" + describe_row(batch.pick_columns(columns), row);
}

}  // namespace

void require_unique(const Relation& table, const Index& index, const OrderedTable& entries) {
  const RowFormat format(table, &index);
  std::string_view previous_head;
  for (auto cursor = entries.seek({}); cursor.valid(); cursor.next()) {
    const std::string_view entry = cursor.entry().key;
    const std::string_view packed = format.row_of(entry);
    const std::string_view head = entry.substr(0, entry.size() - packed.size());
    if (std::exchange(previous_head, head) != head) continue;
    RowGatherer gathered(table.columns);
    gathered.add(packed, 1);
    const Batch row = gathered.take();
    if (has_null(row, 0, index.columns)) continue;
    throw Error(sqlstate::kUniqueViolation, "could not create unique index \"" + index.name + "\"")
        .with_detail(describe_key(table, index.columns, row, 0) + " is duplicated.")
        .about({table.schema_name, table.name, "", index.name});
  }
}

TableChanges::TableChanges(const Relation& table, IndexedRows committed, IndexedRows changes)
    : table_(table), committed_(std::move(committed)), changes_(std::move(changes)) {
  committed_.follow(table);
  changes_.follow(table);
}

void TableChanges::insert(const Batch& batch, size_t row) {
  if (!table_.has_row_number()) require_free(nullptr, batch, row);
  for (const Index& index : table_.indexes) {
    if (index.unique) require_free(&index, batch, row);
  }
  RowFormat(table_).encode(entry_, batch, row);
  changes_.rows.add(entry_, 1, 0);
  add_to_indexes(batch, row, 1);
}

bool TableChanges::erase(const Batch& batch, size_t row) {
  RowFormat(table_).encode(entry_, batch, row);
  if (const int64_t net = changes_.rows.add(entry_, -1, 0); net < 0) {
    const OrderedTable::Cursor stored = committed_.rows.seek(entry_);
    if (net < -1 || !stored.valid() || stored.entry().key != entry_) {
      changes_.rows.add(entry_, 1, 0);
      return false;
    }
  }
  add_to_indexes(batch, row, -1);
  return true;
}

std::optional<std::string_view> TableChanges::find_same(const Index* index, const Batch& batch, size_t row) {
  const RowFormat format(table_, index);
  if (has_null(batch, row, format.head_columns())) return std::nullopt;
  entry_.clear();
  append_ordered(entry_, batch, row, format.head_columns());
  const KeyRange range = KeyRange::with_prefix(entry_);
  SumCursor cursor(committed_.ordered_by(index), changes_.ordered_by(index), range);
  while (const auto entry = cursor.next()) {
    if (entry->weight > 0) return found_ = format.row_of(entry->key);
  }
  return std::nullopt;
}

void TableChanges::require_free(const Index* index, const Batch& batch, size_t row) {
  if (!find_same(index, batch, row)) return;
  const std::string& name = index != nullptr ? index->name : table_.key_name;
  throw Error(sqlstate::kUniqueViolation, "duplicate key value violates unique constraint \"" + name + "\"")
      .about({table_.schema_name, table_.name, "", name})
      .with_detail(describe_key(table_, RowFormat(table_, index).head_columns(), batch, row) + " already exists.");
}

void TableChanges::add_to_indexes(const Batch& batch, size_t row, int64_t weight) {
  for (const Index& index : table_.indexes) {
    RowFormat(table_, &index).encode(entry_, batch, row);
    changes_.ordered_by(&index).add(entry_, weight, 0);
  }
}

std::vector<Piece> stage_changes(const Relation& table, const OrderedTable& changes, Stager& stager) {
  const RowFormat format(table);
  RowGatherer rows(table.columns);
  std::vector<Piece> pieces;
  for (const bool deletions : {true, false}) {
    for (auto cursor = changes.seek({}); cursor.valid(); cursor.next()) {
      const OrderedTable::Entry entry = cursor.entry();
      if ((entry.weight < 0) == deletions) rows.add(format.row_of(entry.key), entry.weight);
      if (rows.full()) pieces.push_back(stager.stage(rows.take()));
    }
  }
  if (rows.size() > 0) pieces.push_back(stager.stage(rows.take()));
  return pieces;
}

IndexedRows apply_changes(const Relation& table, IndexedRows rows, std::span<const Piece> pieces) {
  // The rows are the net change from an empty table.
  TableChanges result(table, {}, std::move(rows));
  read_pieces(table, pieces, {std::vector(table.columns.size(), true)}, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.size; ++row) {
      if (batch.weight(row) > 0) {
        result.insert(batch, row);
      } else if (batch.weight(row) < -1 || !result.erase(batch, row)) {
        throw concurrent_update(table);
      }
    }
    return true;
  });
  return result.changes();
}

IndexedRows reindex(const Relation& table, const IndexedRows& rows) {
  IndexedRows result = rows;
  result.follow(table);
  for (const Index& index : table.indexes) {
    if (index.unique && !rows.indexes.contains(index.id)) require_unique(table, index, result.ordered_by(&index));
  }
  return result;
}

}  // namespace freshet
