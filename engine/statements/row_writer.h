#pragma once

#include "engine/commit/table_changes.h"
#include "engine/row_completer.h"
#include "engine/statements/execution.h"

namespace freshet {

/// Collects one statement's writes to a stream or table. The statement's own reads do not see them.
class RowWriter {
 public:
  RowWriter(Execution& execution, const RelationPtr& target);

  /// Takes the visible columns of new rows, or for a table all columns. Stops at the first row that is refused.
  std::optional<RowError> insert(Batch batch);

  /// Takes all columns of rows of a table.
  void erase(const Batch& batch);

  /// For rows of a stream that other threads have checked and staged.
  Stager& stager() { return *held_.stager; }
  void add(Piece piece) { pieces_.push_back(std::move(piece)); }

  /// Hands the writes to the transaction.
  void finish();

 private:
  Engine& engine_;
  const Relation& target_;
  Transaction::Held& held_;
  std::vector<Piece> pieces_;
  std::optional<TableChanges> table_;
};

/// These return the number of rows.
uint64_t run_insert(Execution& execution, const planned::Insert& insert);
uint64_t run_update(Execution& execution, const planned::Update& update);
uint64_t run_delete(Execution& execution, const planned::Delete& deletion);

}  // namespace freshet
