#include "engine/writes/upsert.h"

#include <deque>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "executor/rows.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

std::string packed(const Batch& batch, size_t row) {
  std::string bytes;
  append_packed(bytes, batch, row);
  return bytes;
}

/// Gives `consume` the packed rows that are not empty, in order.
void unpack(const Schema& schema, const std::deque<std::string>& rows, const RowConsumer& consume) {
  RowGatherer gathered(schema);
  for (const std::string& row : rows) {
    if (!row.empty()) gathered.borrow(row, 1);
    if (gathered.full()) consume(gathered.take());
  }
  if (gathered.size() > 0) consume(gathered.take());
}

/// Takes the proposed rows one by one. DO UPDATE is a plan, which may have subqueries, so the rows that need it wait
/// and go through it together: at the end, or as soon as a later row depends on what becomes of them.
class Upserter {
 public:
  Upserter(Modification& change, const planned::OnConflict& rule)
      : change_(change), table_(change.writer.table()), rule_(rule) {}

  /// The batch has all columns of the table.
  void propose(const Batch& batch, size_t row) {
    try {
      if (try_propose(batch, row)) return;
    } catch (const Error& error) {
      if (error.code != sqlstate::kUniqueViolation || waiting_.empty()) throw;
    }
    update_waiting();
    try_propose(batch, row);
  }

  void finish() {
    update_waiting();
    unpack(change_.target.columns, results_, [&](const Batch& batch) { change_.report(batch); });
  }

 private:
  /// False, and no change, if the row conflicts with one that waits.
  bool try_propose(const Batch& batch, size_t row) {
    const std::optional<std::string_view> existing = find_conflict(batch, row);
    if (!existing) {
      table_.insert(batch, row);
      written_.insert(results_.emplace_back(packed(batch, row)));
      return true;
    }
    if (!rule_.update) return true;
    if (written_.contains(*existing)) {
      throw Error(sqlstate::kCardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time")
          .with_hint("Give the statement one row for each key, for example with DISTINCT ON.");
    }
    if (waiting_.contains(*existing)) return false;
    const std::string_view pair = pairs_.emplace_back(std::string(*existing) + packed(batch, row));
    waiting_[pair.substr(0, existing->size())] = &results_.emplace_back();
    return true;
  }

  std::optional<std::string_view> find_conflict(const Batch& batch, size_t row) {
    for (const Index* arbiter : rule_.arbiters) {
      if (const auto same = table_.find_same(arbiter, batch, row)) return same;
    }
    return std::nullopt;
  }

  void update_waiting() {
    if (waiting_.empty()) return;
    Spool pairs(change_.execution.engine.files, rule_.update->given());
    unpack(pairs.schema(), pairs_, [&](const Batch& batch) { pairs.add(batch); });
    const size_t width = change_.target.columns.size();
    const std::vector<uint32_t> both = first_columns(2 * width);
    change_.execution.run(*rule_.update, pairs, [&](const Batch& batch) {
      const Batch old_rows = batch.pick_columns(std::span(both).first(width));
      const Batch new_rows = batch.pick_columns(std::span(both).last(width));
      change_.check(new_rows);
      for (size_t row = 0; row < batch.size; ++row) {
        table_.erase(old_rows, row);
        table_.insert(new_rows, row);
        written_.insert(*waiting_.at(packed(old_rows, row)) = packed(new_rows, row));
      }
    });
    waiting_ = decltype(waiting_)();  // clear() would take as long as the greatest size so far.
    pairs_.clear();
  }

  Modification& change_;
  TableChanges& table_;
  const planned::OnConflict& rule_;

  // Rows are packed.
  std::deque<std::string> results_;  // In the order of the proposed rows. Empty for one that has not been written.
  std::unordered_set<std::string_view> written_;
  std::deque<std::string> pairs_;  // Each an existing row that waits, and then the proposed one.
  std::unordered_map<std::string_view, std::string*> waiting_;  // From such a row to its place in `results_`.
};

}  // namespace

void upsert(Modification& change, const planned::Insert& insert) {
  Execution& execution = change.execution;
  execution.transaction.held(insert.target).upserted = true;
  Spool proposed(execution.engine.files, insert.rows.schema);
  execution.run(insert.rows, [&](const Batch& batch) { proposed.add(batch); });

  Upserter upserter(change, *insert.on_conflict);
  proposed.for_each([&](const Batch& batch) {
    execution.check_cancelled();
    change.check(batch);
    Arena arena;
    const Batch rows = with_row_numbers(execution.engine, change.target, batch, arena);
    for (size_t row = 0; row < rows.size; ++row) upserter.propose(rows, row);
    change.writer.admit(rows.size);
  });
  upserter.finish();
  change.writer.admit(0);
}

}  // namespace freshet
