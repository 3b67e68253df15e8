#pragma once

#include "engine/engine.h"

namespace freshet {

/// A transaction's view of the database, and the writes that it holds until it commits. A copy goes on seeing
/// the writes that there were when it was made, whatever becomes of the original.
class Transaction {
 public:
  using Isolation = planned::TransactionControl::Isolation;

  /// What is held for one relation.
  struct Held {
    RelationPtr relation;        ///< Has the columns of `changes`.
    uint32_t first_columns = 0;  ///< How many were visible when the first of `pieces` was written.
    std::shared_ptr<Stager> stager;
    std::vector<Piece> pieces;  ///< A stream's new rows.
    uint64_t piece_bytes = 0;
    IndexedRows changes;  ///< A table's net changes. Of a versioned one, just the committed rows that it replaces.
    int64_t watermark = kTimeMinusInfinity;
    bool upserted = false;  ///< By ON CONFLICT.

    /// What the first `pieces` of new versions do to their table, as it was after `committed_versions`.
    struct Effect {
      std::optional<uint64_t> committed_versions;
      size_t pieces = 0;
      IndexedRows changes;
      OrderedTable ended_keys;
    } effect;
  };

  /// How far the writes had come, for a savepoint.
  struct Mark {
    RelationPtr relation;
    size_t pieces = 0;
    uint64_t piece_bytes = 0;
    IndexedRows changes;
    int64_t watermark = kTimeMinusInfinity;
  };
  using Marks = std::map<RelationId, Mark>;

  explicit Transaction(Engine& engine) : now(engine.coordinator.now()), engine_(engine) {}

  int64_t now;  ///< What now() gives. It stays the same from the first read on.
  Isolation isolation = Isolation::ReadCommitted;
  bool read_only = false;

  /// The moment that a statement reads, given the latest. The first call settles it under REPEATABLE READ.
  SnapshotPtr moment(const SnapshotPtr& latest);
  bool has_read() const { return has_read_; }

  /// A relation at the pinned moment, with the indexes and columns that it has in `catalog`.
  const RelationState& pinned_state(const Relation& relation, const Catalog& catalog);

  /// With the columns that the relation has now.
  Held& held(const RelationPtr& relation);
  const Held* find_held(RelationId id) const;
  void forget(RelationId id) { held_.erase(id); }
  bool writes_tables() const;

  Marks mark() const;
  void roll_back_to(const Marks& marks);

  /// Returns once the writes are published. Gives nothing if there were none.
  std::optional<Coordinator::Receipt> commit(bool until_synced);

 private:
  Engine& engine_;
  bool has_read_ = false;
  SnapshotPtr pinned_;
  std::map<std::pair<RelationId, uint32_t>, RelationState> reshaped_;  // By id and number of columns.
  std::map<RelationId, Held> held_;
};

}  // namespace freshet
