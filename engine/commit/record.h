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

class Handover;
class IndexBuild;

/// Stands in the log for the rows of a stream's write, which recovery then reads from the source again.
struct Recipe {
  std::string text;
  int64_t now = 0;    ///< When the source was polled.
  uint64_t rows = 0;  ///< That the stream accepted.

  void fields(auto& archive) { archive(text, now, rows); }
};

/// What a commit does to the progress of a source.
struct SourceAdvance {
  RelationId relation = 0;
  ConnectorProgress progress;
  std::optional<Recipe> recipe;

  void fields(auto& archive) { archive(relation, progress, recipe); }
};

/// A tick of the clock is a commit that has no rows, and at most moves the watermarks of idle relations.
struct CommitRecord {
  int64_t time = 0;  ///< Never less than that of an earlier one.
  std::vector<Write> writes;
  std::vector<SourceAdvance> advances;

  void fields(auto& archive) { archive(time, writes, advances); }
};

/// All DDL.
struct CatalogRecord {
  CatalogChange change;
  std::vector<Write> writes;  ///< The first rows of new tables.

  // These are not stored, since a replay may neither give up nor refuse.

  /// The first is called before new views are filled, and the second now and then meanwhile. Both may throw.
  std::function<void(const Snapshot&)> prepare = [](const Snapshot&) {};
  std::function<void()> check = [] {};
  /// For a view that is replaced: what has been worked out ahead, and the refusal if it reaches back.
  Handover* handover = nullptr;
  std::optional<Error> if_reaching_back;
  /// The last index of the one relation, as far as it has been built ahead.
  IndexBuild* index = nullptr;

  void fields(auto& archive) { archive(change, writes); }
};

/// Expiry is logged because it decides what a later view starts from. For a sink, it frees what was delivered.
struct ExpireRecord {
  RelationId stream = 0;
  uint64_t first_kept_row = 0;

  void fields(auto& archive) { archive(stream, first_kept_row); }
};

/// What sinks owed after the epoch that ends here. A write's `late_rows` are those that a failed sink dropped.
struct OutboxRecord {
  int64_t time = 0;
  std::vector<Write> writes;

  void fields(auto& archive) { archive(time, writes); }
};

using Record = std::variant<CommitRecord, CatalogRecord, ExpireRecord, OutboxRecord>;

/// The 40001 of a write to a relation that is gone.
inline Error dropped_meanwhile() {
  return {sqlstate::kSerializationFailure, "a relation that the transaction writes to has been dropped"};
}

/// The part of a checkpoint that is in no state table.
struct Manifest {
  struct Item {
    RelationId relation = 0;
    StreamStatus stream;  ///< Of a sink, its outbox's.
    Epoch changed_at = 0;
    std::optional<ConnectorProgress> progress;
    bool unbuilt = false;  ///< A view or sink whose backfill had not joined the flow. None of its state is saved.

    void fields(auto& archive) { archive(relation, stream, changed_at, progress, unbuilt); }
  };

  LogPosition position = 0;  ///< Of the last record that the checkpoint covers.
  RelationId next_id = 0;
  CatalogChange catalog;     ///< From a new one.
  std::vector<Item> stored;  ///< Each after its inputs.
  int64_t clock = kTimeMinusInfinity;
  int64_t next_arrival = 0;

  void fields(auto& archive) { archive(position, next_id, catalog, stored, clock, next_arrival); }
};

}  // namespace freshet
