#pragma once

// What a new definition does to the state that a relation has. It follows from the change and the state alone, so a
// replay does the same.

#include <map>

#include "executor/snapshot.h"
#include "executor/view_graph.h"

namespace freshet {

class Alterations {
 public:
  /// Does all that may be refused. `changed` is the snapshot's catalog with the change, and learns where horizons
  /// stand.
  Alterations(const CatalogChange& change, const Snapshot& snapshot, Catalog& changed);

  /// Comes before the snapshot gets the changed catalog. Adds to `pending` what the next epoch must tell the views.
  void apply(Snapshot& snapshot, std::map<RelationId, StreamHistory>& streams, ViewGraph& graph,
             std::map<RelationId, Change>& pending);

 private:
  void prepare_stream(const Relation& before, const Relation& after, const Snapshot& snapshot, Catalog& changed);

  std::vector<RelationPtr> streams_;
  std::vector<RelationPtr> views_;
  std::vector<RelationPtr> stopped_;
  std::map<RelationId, IndexedRows> tables_;
  std::map<RelationId, OrderedTable> ended_keys_;
  std::vector<Change> horizons_;
};

}  // namespace freshet
