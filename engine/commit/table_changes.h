#pragma once

#include "executor/state/piece.h"
#include "executor/state/row_format.h"
#include "storage/ordered_table.h"

namespace freshet {

/// Writes to a table are checked twice: as they are made, against the writer's snapshot, and at commit against the
/// table as it then is. This is the first check. It collects a transaction's net changes.
class TableChanges {
 public:
  /// `changes` are those of the transaction's earlier statements.
  TableChanges(const Relation& table, OrderedTable committed, OrderedTable changes)
      : table_(table), format_(table), committed_(std::move(committed)), changes_(std::move(changes)) {}

  /// Throws 23505 if the key is taken.
  void insert(const Batch& batch, size_t row);
  void erase(const Batch& batch, size_t row);

  const OrderedTable& changes() const { return changes_; }

 private:
  const Relation& table_;
  RowFormat format_;
  OrderedTable committed_;
  OrderedTable changes_;
  std::string entry_;
};

/// Net changes as the pieces of a Write.
std::vector<Piece> stage_changes(const Relation& table, const OrderedTable& changes, Stager& stager);

/// The second check: the table's rows after the pieces. Throws 40001 if a row to delete is gone, and 23505 if a key is
/// taken.
OrderedTable apply_changes(const Relation& table, OrderedTable rows, std::span<const Piece> pieces);

}  // namespace freshet
