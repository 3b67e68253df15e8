#pragma once

#include <vector>

#include "executor/rows.h"
#include "executor/snapshot.h"

namespace freshet {

/// The rows of a table or view at one moment, in one part for each worker. Copying takes constant time for each part.
using RowParts = std::vector<OrderedTable>;

RowParts rows_of(const RelationState& state);

/// What some commits did to a relation, as weighted rows of its visible columns.
struct Changes {
  Epoch first = 0;  ///< They lead from the epoch before this one to `epoch`. What lay between is not known.
  Epoch epoch = 0;
  std::vector<Piece> pieces;
  RowParts stored;  ///< More rows, still as the relation stores them. Only a reader's start has any.
  RelationPtr stored_as;
};

/// The relation as it looks to a subscriber that began when it had so many columns.
RelationPtr narrowed(const RelationPtr& relation, uint32_t width);

/// The whole relation, as changes to an empty one. Copies no rows.
Changes changes_from_nothing(const Relation& relation, const Snapshot& snapshot);

/// What turns one version of a table or view into another: no row both goes and comes, and those that go are
/// first. The work grows with the leaves that the two do not share.
std::vector<Piece> difference(const Relation& relation, const RowParts& before, const RowParts& after);

/// The same for a view that was replaced in between, in the visible columns of `old`. It reads all rows of both.
std::vector<Piece> difference_across(const Relation& old, const RowParts& before, const Relation& next,
                                     const RowParts& after);

/// The visible columns of a stored entry that is a chunk.
Piece piece_of_chunk(const Relation& relation, std::string_view entry);

/// A subscriber resumes by name, so it cannot do so from before a relation got its own: it may have been reading
/// another.
inline bool is_renamed(const Relation& before, const Relation& after) {
  return before.name != after.name || before.schema_name != after.schema_name;
}

/// The columns that users see.
Schema visible_columns(const Relation& relation);

/// Gathers stored rows into pieces of the visible columns.
class PieceBuilder {
 public:
  explicit PieceBuilder(const Schema& visible) : rows_(visible) {}

  /// `packed` stays valid until take(), and may go on with hidden columns.
  void add(std::string_view packed, int64_t weight);

  bool empty() const { return rows_.size() == 0; }
  bool full() const;
  Piece take();

 private:
  RowGatherer rows_;
  size_t bytes_ = 0;
};

}  // namespace freshet
