#include "engine/connectors/table_mirror.h"

#include "executor/state/versions.h"
#include "storage/row_codec.h"

namespace freshet {

TableMirror::TableMirror(const Relation& table, const Snapshot& snapshot, RowFiles& files)
    : table_(table),
      versions_(table.versions ? snapshot.catalog->find(*table.versions) : nullptr),
      committed_{snapshot.state(table.id).rows.front().rows},
      stager_(files, versions_ != nullptr ? *versions_ : table),
      found_(Batch::allocate(table.columns, 1, arena_)) {
  table_.indexes.clear();
  if (versions_ == nullptr) {
    plain_.emplace(table_, committed_, IndexedRows());
    return;
  }
  const StreamState& history = snapshot.state(versions_->id).stream;
  latest_.emplace(table_, *versions_, committed_, history.ended_keys);
  watermark_ = history.status.watermark;
}

void TableMirror::put(const Batch& rows) {
  for (size_t row = 0; row < rows.size && !cleared_.empty(); ++row) cleared_.erase(key_of(rows, row));
  if (latest_) return add_versions(rows, false);
  for (size_t row = 0; row < rows.size; ++row) {
    if (look_up(rows, row)) plain_->erase(found_, 0);
    plain_->insert(rows, row);
  }
}

std::optional<std::vector<Value>> TableMirror::find(const Batch& rows, size_t row) {
  if (!look_up(rows, row)) return std::nullopt;
  std::vector<Value> values;
  for (size_t column = 0; column < found_.columns.size(); ++column) values.push_back(found_.value(0, column));
  return values;
}

void TableMirror::remove(const Batch& rows, size_t row, int64_t time) {
  if (look_up(rows, row)) end_found(time);
}

void TableMirror::clear(int64_t time) {
  const IndexedRows changes = latest_ ? latest_->changes() : plain_->changes();
  read_rows(table_, {&committed_, 1}, changes, {std::vector(table_.columns.size(), true)}, [&](const Batch& rows) {
    for (size_t row = 0; row < rows.size; ++row) {
      if (latest_ && time == kTimeMinusInfinity) {
        append_packed(cleared_[key_of(rows, row)], rows, row);
      } else {
        remove(rows, row, time);
      }
    }
    return true;
  });
}

std::vector<Piece> TableMirror::take_pieces() {
  if (plain_) return stage_changes(table_, plain_->changes().rows, stager_);
  const Batch cleared = Batch::allocate(table_.columns, 1, arena_);
  for (const auto& [key, packed] : cleared_) {
    std::string_view bytes = packed;
    read_packed(bytes, cleared, 0);
    remove(cleared, 0, kTimeMinusInfinity);
  }
  stage_versions();
  return std::move(pieces_);
}

std::string TableMirror::key_of(const Batch& rows, size_t row) const {
  std::string key;
  append_ordered(key, rows, row, table_.key);
  return key;
}

bool TableMirror::look_up(const Batch& rows, size_t row) {
  const auto packed = latest_ ? latest_->find_row(rows, row) : plain_->find_same(nullptr, rows, row);
  if (!packed) return false;
  found_bytes_ = *packed;
  std::string_view bytes = found_bytes_;
  read_packed(bytes, found_, 0);
  return true;
}

void TableMirror::end_found(int64_t time) {
  if (plain_) {
    plain_->erase(found_, 0);
    return;
  }
  *found_.columns[versions_->event_time->column].as<int64_t>() = time != kTimeMinusInfinity ? time : watermark_;
  add_versions(found_, true);
}

void TableMirror::add_versions(const Batch& rows, bool ended) {
  Arena arena;
  const Batch versions = as_versions(rows, ended, arena);
  latest_->add(versions);
  for (size_t row = 0; row < versions.size; ++row) append_packed(unstaged_versions_.emplace_back(), versions, row);
  if (unstaged_versions_.size() >= Batch::kTargetRows) stage_versions();
}

void TableMirror::stage_versions() {
  if (unstaged_versions_.empty()) return;
  const Schema stored(versions_->columns.begin(), versions_->columns.end() - 1);
  RowGatherer rows(stored);
  for (const std::string& packed : unstaged_versions_) rows.borrow(packed, 1);
  pieces_.push_back(stager_.stage(rows.take()));
  unstaged_versions_.clear();
}

}  // namespace freshet
