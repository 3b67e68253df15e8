#include "engine/statements/row_writer.h"

#include <algorithm>
#include <numeric>

#include "executor/rows.h"
#include "executor/state/versions.h"

namespace freshet {

RowWriter::RowWriter(Execution& execution, const RelationPtr& target)
    : execution_(execution), target_(*target), held_(execution.transaction.held(target)) {
  if (target_.kind == RelationKind::Table) {
    table_.emplace(target_, execution.committed(target_).rows.front(), held_.changes);
  }
  if (target_.versions) versions_ = &execution.transaction.held(execution.catalog().find(*target_.versions));
}

std::optional<RowError> RowWriter::insert(const Batch& batch) {
  if (versions_ != nullptr) {
    add_versions(batch, false);
    return std::nullopt;
  }
  if (!table_) {
    add(stager().stage(batch));
    return std::nullopt;
  }

  Arena arena;
  const Batch rows = with_row_numbers(execution_.engine, target_, batch, arena);
  for (size_t row = 0; row < batch.size; ++row) {
    try {
      table_->insert(rows, row);
    } catch (Error& error) {
      return RowError{std::move(error), row};
    }
  }
  return std::nullopt;
}

void RowWriter::admit(uint64_t rows) {
  const uint64_t pieces = (versions_ != nullptr ? *versions_ : held_).piece_bytes + piece_bytes_;
  execution_.admit(target_, rows, pieces + (table_ ? table_->changes().rows.bytes() : 0));
}

void RowWriter::add(Piece piece) {
  piece_bytes_ += piece.all_bytes();
  pieces_.push_back(std::move(piece));
}

bool RowWriter::erase(const Batch& batch, size_t row) {
  if (versions_ == nullptr) return table_->erase(batch, row);
  if (!visible_) visible_.emplace(target_, execution_.committed(target_).rows.front(), execution_.own_changes(target_));
  if (!visible_->erase(batch, row)) return false;
  table_->erase(batch, row);  // Does nothing for a version of the transaction's own.
  return true;
}

void RowWriter::end_keys(const Batch& batch) {
  if (versions_ == nullptr) return;
  // These times are for the transaction's own reads. The commit may raise them further.
  const Relation& versions = *versions_->relation;
  const int64_t watermark = execution_.committed(versions).stream.status.watermark;
  Arena arena;
  const Batch rows =
      batch.pick_columns(first_columns(target_.columns.size())).pick_rows(first_columns(batch.size), arena);
  for (int64_t& time : std::span(rows.columns[versions.event_time->column].as<int64_t>(), rows.size)) {
    time = std::max(time, watermark);
  }
  add_versions(rows, true);
}

void RowWriter::add_versions(const Batch& rows, bool ended) {
  Arena arena;
  if (rows.size > 0) add(versions_->stager->stage(as_versions(rows, ended, arena)));
}

void RowWriter::finish() {
  if (table_) held_.changes = table_->changes();
  Transaction::Held& holder = versions_ != nullptr ? *versions_ : held_;
  std::ranges::move(pieces_, std::back_inserter(holder.pieces));
  holder.piece_bytes += piece_bytes_;
}

Batch with_row_numbers(Engine& engine, const Relation& target, Batch batch, Arena& arena) {
  if (batch.columns.size() == target.columns.size()) return batch;
  const Column numbers = Batch::allocate({target.columns.back()}, batch.size, arena).columns.front();
  std::iota(numbers.as<int64_t>(), numbers.as<int64_t>() + batch.size, engine.take_row_numbers(batch.size));
  batch.columns.push_back(numbers);
  return batch;
}

}  // namespace freshet
