#pragma once

#include "engine/commit/table_changes.h"
#include "engine/row_completer.h"
#include "engine/statements/execution.h"

namespace freshet {

/// Collects one statement's writes to a stream or table. The statement's own reads do not see them.
class RowWriter {
 public:
  RowWriter(Execution& execution, const RelationPtr& target);

  /// Takes the visible columns of new rows, or for a table all columns, that a RowChecker has passed. Stops at the
  /// first row whose key is taken.
  std::optional<RowError> insert(const Batch& batch);

  /// Counts rows that have been added against quotas. May wait, and throws 53400 if all that is held has no room.
  void admit(uint64_t rows);

  /// Takes back a row that the statement read. False if it has done so already.
  bool erase(const Batch& batch, size_t row);

  /// Says that no new rows take the place of these, which were erased.
  void end_keys(const Batch& batch);

  /// Only for a table that is not versioned.
  TableChanges& table() { return *table_; }

  /// For rows of a stream that other threads have checked and staged.
  Stager& stager() { return *held_.stager; }
  void add(Piece piece);

  /// Hands the writes to the transaction.
  void finish();

 private:
  void add_versions(const Batch& rows, bool ended);

  Execution& execution_;
  const Relation& target_;
  Transaction::Held& held_;
  Transaction::Held* versions_ = nullptr;  // Takes the pieces, if the target is a versioned table.
  std::vector<Piece> pieces_;
  uint64_t piece_bytes_ = 0;
  std::optional<TableChanges> table_;
  std::optional<TableChanges> visible_;  // A versioned table as the statement reads it, less what it has erased.
};

/// All columns of new rows, given the visible ones or all.
Batch with_row_numbers(Engine& engine, const Relation& target, Batch batch, Arena& arena);

}  // namespace freshet
