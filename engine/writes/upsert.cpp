#include "engine/writes/upsert.h"

#include <deque>
#include <string>
#include <unordered_map>

#include "executor/rows.h"
#include "storage/ordered_table.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

constexpr size_t kMaxHeldBytes = size_t{8} << 20;
constexpr size_t kBytesBesideRow = 128;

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
/// and go through it together: at the end, when many are held, or as soon as a later row depends on what becomes of
/// them.
class Upserter {
 public:
  Upserter(Modification& change, const planned::OnConflict& rule)
      : change_(change), table_(change.writer.table()), rule_(rule) {}

  /// The batch has all columns of the table.
  void propose(const Batch& batch, size_t row) {
    if (held_bytes_ >= kMaxHeldBytes) flush();
    try {
      if (try_propose(batch, row)) return;
    } catch (const Error& error) {
      if (error.code != sqlstate::kUniqueViolation || waiting_.empty()) throw;
    }
    update_waiting();
    try_propose(batch, row);
  }

  void flush() {
    update_waiting();
    unpack(change_.target.columns, results_, [&](const Batch& batch) { change_.report(batch); });
    results_.clear();
    held_bytes_ = 0;
  }

 private:
  /// False, and no change, if the row conflicts with one that waits.
  bool try_propose(const Batch& batch, size_t row) {
    const std::optional<std::string_view> existing = find_conflict(batch, row);
    if (!existing) {
      table_.insert(batch, row);
      note_written(results_.emplace_back(packed(batch, row)));
      return true;
    }
    if (!rule_.update) return true;
    if (was_written(*existing)) {
      throw Error(sqlstate::kCardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time")
          .with_hint("Give the statement one row for each key, for example with DISTINCT ON.");
    }
    if (waiting_.contains(*existing)) return false;
    const std::string_view pair = pairs_.emplace_back(std::string(*existing) + packed(batch, row));
    waiting_[pair.substr(0, existing->size())] = &results_.emplace_back();
    held_bytes_ += pair.size() + kBytesBesideRow;
    return true;
  }

  void note_written(std::string_view row) {
    held_bytes_ += row.size() + kBytesBesideRow;
    if (rule_.update) written_.add(row, 1, 0);
  }

  bool was_written(std::string_view row) const {
    const OrderedTable::Cursor found = written_.seek(row);
    return found.valid() && found.entry().key == row;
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
        note_written(*waiting_.at(packed(old_rows, row)) = packed(new_rows, row));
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
  OrderedTable written_;             // By the whole statement, so it may have to go to disk.
  std::deque<std::string> pairs_;    // Each an existing row that waits, and then the proposed one.
  std::unordered_map<std::string_view, std::string*> waiting_;  // From such a row to its place in `results_`.
  size_t held_bytes_ = 0;                                       // Since the last flush().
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
  upserter.flush();
  change.writer.admit(0);
}

}  // namespace freshet
