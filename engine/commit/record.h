#pragma once

// What the log and the checkpoints hold. Members and alternatives are stored by position: add at the end.
// A record is a decided fact, so that replaying it cannot fail and gives the same result.

#include <variant>
#include <vector>

#include "catalog/catalog.h"
#include "executor/snapshot.h"
#include "executor/state/stream_history.h"
#include "storage/log.h"

namespace freshet {

/// A tick of the clock is a commit that has no rows, and at most moves the watermarks of idle relations.
struct CommitRecord {
  int64_t time = 0;  ///< Never less than that of an earlier one.
  std::vector<Write> writes;

  void fields(auto& archive) { archive(time, writes); }
};

/// All DDL.
struct CatalogRecord {
  CatalogChange change;
  std::vector<Write> writes;  ///< The first rows of new tables.

  void fields(auto& archive) { archive(change, writes); }
};

/// Expiry is logged because it decides what a later view starts from.
struct ExpireRecord {
  RelationId stream = 0;
  uint64_t first_kept_row = 0;

  void fields(auto& archive) { archive(stream, first_kept_row); }
};

using Record = std::variant<CommitRecord, CatalogRecord, ExpireRecord>;

/// The part of a checkpoint that is in no state table.
struct Manifest {
  struct Item {
    RelationId relation = 0;
    StreamStatus stream;
    Epoch changed_at = 0;

    void fields(auto& archive) { archive(relation, stream, changed_at); }
  };

  LogPosition position = 0;  ///< Of the last record that the checkpoint covers.
  RelationId next_id = 0;
  CatalogChange catalog;     ///< From a new one.
  std::vector<Item> stored;  ///< By id.
  int64_t clock = kTimeMinusInfinity;
  int64_t next_arrival = 0;

  void fields(auto& archive) { archive(position, next_id, catalog, stored, clock, next_arrival); }
};

}  // namespace freshet
