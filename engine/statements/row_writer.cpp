#include "engine/statements/row_writer.h"

#include <numeric>

namespace freshet {

RowWriter::RowWriter(Execution& execution, const RelationPtr& target)
    : engine_(execution.engine), target_(*target), held_(execution.transaction.held(target)) {
  if (target_.kind == RelationKind::Table) {
    table_.emplace(target_, execution.committed(target_).rows.front(), held_.changes);
  }
}

std::optional<RowError> RowWriter::insert(const Batch& batch) {
  if (!table_) {
    add(stager().stage(batch));
    return std::nullopt;
  }

  Arena arena;
  const Batch rows = with_row_numbers(engine_, target_, batch, arena);
  for (size_t row = 0; row < batch.size; ++row) {
    try {
      table_->insert(rows, row);
    } catch (Error& error) {
      return RowError{std::move(error), row};
    }
  }
  return std::nullopt;
}

void RowWriter::finish() {
  if (table_) held_.changes = table_->changes();
  std::ranges::move(pieces_, std::back_inserter(held_.pieces));
}

Batch with_row_numbers(Engine& engine, const Relation& target, Batch batch, Arena& arena) {
  if (batch.columns.size() == target.columns.size()) return batch;
  const Column numbers = Batch::allocate({target.columns.back()}, batch.size, arena).columns.front();
  std::iota(numbers.as<int64_t>(), numbers.as<int64_t>() + batch.size, engine.take_row_numbers(batch.size));
  batch.columns.push_back(numbers);
  return batch;
}

}  // namespace freshet
