#include "engine/commit/latest_versions.h"

#include <algorithm>

#include "executor/rows.h"
#include "executor/state/row_format.h"
#include "storage/row_codec.h"

namespace freshet {

LatestVersions::LatestVersions(const Relation& table, const Relation& versions, IndexedRows committed,
                               OrderedTable ended_keys, IndexedRows changes)
    : table_(table),
      versions_(versions),
      rows_(table, std::move(committed), std::move(changes)),
      ended_keys_(std::move(ended_keys)),
      latest_(Batch::allocate(table.columns, 1, arena_)) {}

void LatestVersions::add(const Batch& versions, int64_t watermark) {
  const RowFormat format(table_);
  const Batch rows = versions.pick_columns(first_columns(table_.columns.size()));
  const bool* ended = versions.columns[table_.columns.size()].as<bool>();
  const uint32_t time_column = versions_.event_time->column;
  for (size_t row = 0; row < rows.size; ++row) {
    const Found found = find_latest(rows, row);
    const int64_t latest = found == Found::Nothing ? kTimeMinusInfinity : *latest_.columns[time_column].as<int64_t>();
    int64_t& time = rows.columns[time_column].as<int64_t>()[row];
    if (ended[row]) time = std::max({time, latest, watermark});
    if (time < latest) continue;

    if (found == Found::Row) {
      rows_.erase(latest_, 0);
    } else if (found == Found::End) {
      format.encode(entry_, latest_, 0);
      ended_keys_.add(entry_, -1, 0);
    }
    if (ended[row]) {
      format.encode(entry_, rows, row);
      ended_keys_.add(entry_, 1, 0);
    } else {
      rows_.insert(rows, row);
    }
  }
}

void LatestVersions::add(std::span<const Piece> pieces) {
  Arena arena;
  for (const Piece& piece : pieces) {
    arena.reset();
    add(piece.read_stored(versions_, arena));
  }
}

LatestVersions::Found LatestVersions::find_latest(const Batch& rows, size_t row) {
  Found found = Found::Row;
  if (const auto packed = rows_.find_same(nullptr, rows, row)) {
    latest_bytes_ = *packed;
  } else {
    entry_.clear();
    append_ordered(entry_, rows, row, table_.key);
    const OrderedTable::Cursor end = ended_keys_.last_with_prefix(entry_);
    if (!end.valid()) return Found::Nothing;
    latest_bytes_ = end.entry().key.substr(entry_.size());
    found = Found::End;
  }
  std::string_view bytes = latest_bytes_;
  read_packed(bytes, latest_, 0);
  return found;
}

}  // namespace freshet
