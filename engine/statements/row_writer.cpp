#include "engine/statements/row_writer.h"

#include <numeric>

#include "executor/rows.h"

namespace freshet {
namespace {

void insert_or_throw(RowWriter& writer, const Batch& batch) {
  if (auto refused = writer.insert(batch)) throw std::move(refused->error);
}

}  // namespace

RowWriter::RowWriter(Execution& execution, const RelationPtr& target)
    : engine_(execution.engine), target_(*target), held_(execution.transaction.held(target)) {
  if (target_.kind == RelationKind::Table) {
    table_.emplace(target_, execution.committed(target_).rows.front(), held_.changes);
  }
}

std::optional<RowError> RowWriter::insert(Batch batch) {
  if (auto violation = find_null_violation(target_, batch)) return violation;
  if (!table_) {
    add(stager().stage(batch));
    return std::nullopt;
  }

  Arena arena;
  if (batch.columns.size() < target_.columns.size()) {
    const Column numbers = Batch::allocate({target_.columns.back()}, batch.size, arena).columns.front();
    std::iota(numbers.as<int64_t>(), numbers.as<int64_t>() + batch.size, engine_.take_row_numbers(batch.size));
    batch.columns.push_back(numbers);
  }
  for (size_t row = 0; row < batch.size; ++row) {
    try {
      table_->insert(batch, row);
    } catch (Error& error) {
      return RowError{std::move(error), row};
    }
  }
  return std::nullopt;
}

void RowWriter::erase(const Batch& batch) {
  for (size_t row = 0; row < batch.size; ++row) table_->erase(batch, row);
}

void RowWriter::finish() {
  if (table_) held_.changes = table_->changes();
  std::ranges::move(pieces_, std::back_inserter(held_.pieces));
}

uint64_t run_insert(Execution& execution, const planned::Insert& insert) {
  RowWriter writer(execution, insert.target);
  const uint64_t rows = execution.run(insert.rows, [&](const Batch& batch) { insert_or_throw(writer, batch); });
  writer.finish();
  return rows;
}

uint64_t run_update(Execution& execution, const planned::Update& update) {
  const Relation& table = *update.target;
  const std::vector<uint32_t> both = first_columns(2 * table.columns.size());
  RowWriter writer(execution, update.target);

  // All old rows go before any new one comes, so that keys are judged as the statement leaves them.
  Stager stager(execution.engine.files, table);
  std::vector<Piece> new_rows;
  const uint64_t rows = execution.run(update.rows, [&](const Batch& batch) {
    writer.erase(batch.pick_columns(std::span(both).first(table.columns.size())));
    new_rows.push_back(stager.stage(batch.pick_columns(std::span(both).last(table.columns.size()))));
  });
  read_pieces(table.columns, new_rows, {std::vector(table.columns.size(), true)}, [&](const Batch& batch) {
    insert_or_throw(writer, batch);
    return true;
  });
  writer.finish();
  return rows;
}

uint64_t run_delete(Execution& execution, const planned::Delete& deletion) {
  RowWriter writer(execution, deletion.target);
  const uint64_t rows = execution.run(deletion.rows, [&](const Batch& batch) { writer.erase(batch); });
  writer.finish();
  return rows;
}

}  // namespace freshet
