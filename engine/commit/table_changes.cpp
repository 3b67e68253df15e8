#include "engine/commit/table_changes.h"

#include "executor/rows.h"
#include "executor/snapshot.h"
#include "executor/state/sum_cursor.h"

namespace freshet {
namespace {

void require_free_key(const Relation& table, SumCursor same_key, const Batch& batch, size_t row) {
  while (const auto entry = same_key.next()) {
    if (entry->weight <= 0) continue;
    std::string names;
    for (const uint32_t column : table.key) names += (names.empty() ? "" : ", ") + table.columns[column].name;
    throw Error(sqlstate::kUniqueViolation,
                "duplicate key value violates unique constraint \"" + table.name + "_pkey\"")
        .with_detail("Key (" + names + ")=" + describe_row(batch.pick_columns(table.key), row) + " already exists.");
  }
}

}  // namespace

void TableChanges::insert(const Batch& batch, size_t row) {
  const size_t key_size = format_.encode(entry_, batch, row);
  if (!table_.has_row_number()) {
    require_free_key(table_, {committed_, changes_, std::string_view(entry_).substr(0, key_size)}, batch, row);
  }
  changes_.add(entry_, 1, 0);
}

void TableChanges::erase(const Batch& batch, size_t row) {
  format_.encode(entry_, batch, row);
  changes_.add(entry_, -1, 0);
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

OrderedTable apply_changes(const Relation& table, OrderedTable rows, std::span<const Piece> pieces) {
  const RowFormat format(table);
  const OrderedTable none;
  std::string entry;
  read_pieces(table.columns, pieces, {std::vector(table.columns.size(), true)}, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.size; ++row) {
      const size_t key_size = format.encode(entry, batch, row);
      if (batch.weight(row) > 0 && !table.has_row_number()) {
        require_free_key(table, {rows, none, std::string_view(entry).substr(0, key_size)}, batch, row);
      }
      if (rows.add(entry, batch.weight(row), 0) < 0) throw concurrent_update(table);
    }
    return true;
  });
  return rows;
}

}  // namespace freshet
