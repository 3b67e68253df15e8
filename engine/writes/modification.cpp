#include "engine/writes/modification.h"

#include "engine/writes/upsert.h"
#include "executor/rows.h"

namespace freshet {
namespace {

/// Erases the rows that the batch starts with, and gives those that were still there: a join may bring one many times.
Batch erase_once(Modification& change, const Batch& batch, Arena& arena) {
  const Batch old_rows = batch.pick_columns(first_columns(change.target.columns.size()));
  std::vector<uint32_t> erased;
  for (uint32_t row = 0; row < batch.size; ++row) {
    if (change.writer.erase(old_rows, row)) erased.push_back(row);
  }
  return erased.size() == batch.size ? batch : batch.pick_rows(erased, arena);
}

}  // namespace

Modification::Modification(Execution& execution, const RelationPtr& target,
                           const std::optional<planned::Sequel>& returning)
    : execution(execution),
      target(*target),
      writer(execution, target),
      checker_(execution.engine.compiler, *target),
      returning_(returning) {
  if (returning) reported_.emplace(execution.engine.files, returning->given());
}

void Modification::check(const Batch& batch) const {
  if (auto violation = checker_.find_violation(batch, execution.query.now)) throw std::move(violation->error);
}

void Modification::insert(const Batch& batch) {
  std::optional<RowError> violation = checker_.find_violation(batch, execution.query.now);
  if (auto duplicate = writer.insert(violation ? batch.slice(0, violation->row) : batch)) violation = duplicate;
  if (violation) throw std::move(violation->error);
  writer.admit(batch.size);
}

void Modification::report(const Batch& batch) {
  rows_ += batch.size;
  if (reported_) reported_->add(batch.pick_columns(first_columns(reported_->schema().size())));
}

Modification::Outcome Modification::finish() && {
  Outcome outcome{rows_};
  if (returning_) {
    outcome.returned = std::make_unique<Spool>(execution.engine.files, returning_->rows.schema);
    execution.run(*returning_, *reported_, [&](const Batch& batch) { outcome.returned->add(batch); });
  }
  writer.finish();
  return outcome;
}

Modification::Outcome run_write(Execution& execution, const planned::Insert& insert) {
  Modification change(execution, insert.target, insert.returning);
  if (insert.on_conflict) {
    upsert(change, insert);
  } else {
    execution.run(insert.rows, [&](const Batch& batch) {
      change.insert(batch);
      change.report(batch);
    });
  }
  return std::move(change).finish();
}

Modification::Outcome run_write(Execution& execution, const planned::Update& update) {
  Modification change(execution, update.target, update.returning);
  const Schema& columns = update.rows.schema;
  const size_t width = update.target->columns.size();
  const std::vector<uint32_t> all = first_columns(columns.size());

  // All old rows go before any new one comes, so that keys are judged as the statement leaves them.
  Spool new_rows(execution.engine.files, Schema(columns.begin() + static_cast<ptrdiff_t>(width), columns.end()));
  execution.run(update.rows, [&](const Batch& batch) {
    Arena arena;
    new_rows.add(erase_once(change, batch, arena).pick_columns(std::span(all).subspan(width)));
  });
  new_rows.for_each([&](const Batch& batch) {
    change.insert(batch.pick_columns(std::span(all).first(width)));
    change.report(batch);
  });
  return std::move(change).finish();
}

Modification::Outcome run_write(Execution& execution, const planned::Delete& deletion) {
  Modification change(execution, deletion.target, deletion.returning);
  execution.run(deletion.rows, [&](const Batch& batch) {
    Arena arena;
    const Batch erased = erase_once(change, batch, arena);
    change.writer.end_keys(erased);
    change.report(erased);
  });
  return std::move(change).finish();
}

}  // namespace freshet
