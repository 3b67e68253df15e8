#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "catalog/catalog.h"
#include "executor/connector_progress.h"
#include "executor/patterns/match_snapshot.h"
#include "executor/state/indexed_rows.h"
#include "executor/state/stream_history.h"

namespace freshet {

class FlowMeters;

/// The contents of a relation at one moment.
struct RelationState {
  std::vector<IndexedRows> rows;     ///< A table's in one part, and a view's in one for each worker.
  std::vector<OrderedTable> errors;  ///< Of a view: packed rows of error_schema().
  StreamState stream;

  /// Of a view: the entries that its operators keep, its patterns, and the least watermark that those pass on.
  size_t state_entries = 0;
  size_t state_bytes = 0;
  size_t view_rows = 0;  ///< Copies of a row may count as one.
  std::vector<MatchSnapshot> matches;
  int64_t match_watermark = kTimeInfinity;
  std::shared_ptr<const FlowMeters> meters;  ///< Unlike the rest, these go on counting.

  /// All that a table or view keeps, in memory or on disk: its rows, indexes, errors and state.
  size_t bytes() const;
};

/// SQLSTATE, message and input.
const Schema& error_schema();

/// Names a moment by the position of the last log record that it reflects, so epochs grow across restarts too.
using Epoch = uint64_t;

/// The whole database at the end of an epoch. Holding it costs writers nothing but memory.
class Snapshot {
 public:
  std::shared_ptr<const Catalog> catalog;
  Epoch epoch = 0;

  /// Of a stream, table or view of the catalog.
  const RelationState& state(RelationId id) const;
  void set_state(RelationId id, RelationState state);
  void remove_state(RelationId id);

  /// From this epoch on, the relation's rows have been what they are now, or a stream has accepted none. set_state()
  /// keeps it up to date.
  Epoch changed_at(RelationId id) const;
  void set_changed_at(RelationId id, Epoch since);

  /// Null until a source first commits. remove_state() forgets it.
  const ConnectorProgress* progress(RelationId id) const;
  void set_progress(RelationId id, ConnectorProgress progress);

 private:
  struct Item {
    RelationId id = 0;
    Epoch changed_at = 0;
    std::shared_ptr<const RelationState> state;
    std::shared_ptr<const ConnectorProgress> progress;
  };

  std::vector<Item> states_;  // By id.
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// Takes batches, and returns false when it wants no more.
using BatchConsumer = std::function<bool(const Batch&)>;

/// What to read of a relation.
struct RowRequest {
  std::vector<bool> wanted;  ///< The columns that get values.

  struct Bound {
    Value value;
    bool inclusive;
  };

  /// As in plan::Scan.
  std::vector<Value> key;
  std::optional<uint32_t> index;
  std::optional<Bound> lower;
  std::optional<Bound> upper;
};

/// These return false if the consumer did.
bool read_pieces(const Relation& relation, std::span<const Piece> pieces, const RowRequest& request,
                 const BatchConsumer& consume);

/// Reads a table or view. `changes` are laid over a table's rows; if they take back a row that is not there, that is a
/// serialization failure.
bool read_rows(const Relation& relation, std::span<const IndexedRows> parts, const IndexedRows& changes,
               const RowRequest& request, const BatchConsumer& consume);

/// The 40001 of a write to a row that another transaction changed first.
Error concurrent_update(const Relation& table);

}  // namespace freshet
