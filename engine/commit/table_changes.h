#pragma once

#include <optional>
#include <string>

#include "executor/state/indexed_rows.h"
#include "executor/state/piece.h"

namespace freshet {

/// Collects net changes to a table and its indexes, and keeps its keys unique. Writes pass through one of these twice:
/// as they are made, over the writer's snapshot, and at commit, over the table as it then is.
class TableChanges {
 public:
  /// `changes` are those of the transaction's earlier statements.
  TableChanges(const Relation& table, IndexedRows committed, IndexedRows changes);

  /// Throws 23505, and changes nothing, if a key is taken.
  void insert(const Batch& batch, size_t row);

  /// False, and no change, if the row is not there.
  bool erase(const Batch& batch, size_t row);

  /// The packed row that has the same values as this one, none of them NULL, in the columns of `index`. A null `index`
  /// stands for the key. Valid until the next call.
  std::optional<std::string_view> find_same(const Index* index, const Batch& batch, size_t row);

  const IndexedRows& changes() const { return changes_; }

 private:
  void require_free(const Index* index, const Batch& batch, size_t row);
  void add_to_indexes(const Batch& batch, size_t row, int64_t weight);

  const Relation& table_;
  IndexedRows committed_;
  IndexedRows changes_;
  std::string entry_;
  std::string found_;
};

/// Throws 23505 if two of the entries of a new unique index have the same key.
void require_unique(const Relation& table, const Index& index, const OrderedTable& entries);

/// Net changes as the pieces of a Write.
std::vector<Piece> stage_changes(const Relation& table, const OrderedTable& changes, Stager& stager);

/// The table's rows after the pieces. Throws 40001 if a row to delete is gone, and 23505 if a key is taken.
IndexedRows apply_changes(const Relation& table, IndexedRows rows, std::span<const Piece> pieces);

/// The rows with just the indexes that `table` has. Throws 23505 if a new one is unique and the rows are not.
IndexedRows reindex(const Relation& table, const IndexedRows& rows);

}  // namespace freshet
