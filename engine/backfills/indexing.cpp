#include "engine/backfills/indexing.h"

#include "engine/commit/table_changes.h"
#include "executor/backfill/index_build.h"
#include "executor/backfill/rounds.h"
#include "planner/statements/relations.h"

namespace freshet {

bool adds_index(const Catalog& catalog, const CatalogChange& change) {
  if (change.relations.size() != 1) return false;
  const Relation& relation = change.relations.front();
  const RelationPtr old = catalog.find(relation.id);
  return old != nullptr && old->columns == relation.columns && relation.indexes.size() == old->indexes.size() + 1;
}

bool build_index_beside(const Invocation& invocation, CatalogRecord record, std::string_view tag,
                        std::string_view names) {
  Relation& relation = record.change.relations.front();
  Index& index = relation.indexes.back();
  const RelationPtr old = invocation.catalog().find(relation.id);
  IndexBuild build(old, index);
  record.index = &build;
  for (Rounds rounds;;) {
    // DDL on other things must not undo the work, or it might never end.
    const SnapshotPtr latest = invocation.engine().coordinator.snapshot();
    if (latest->catalog->find(relation.id) != old) return false;
    if (planner::is_name_taken(*latest->catalog, relation.schema_name, index.name)) return false;
    const size_t changes =
        build.advance(latest->state(relation.id).rows, [&] { invocation.session.interrupts.check(); });
    if (build.has_duplicates()) require_unique(relation, index, build.parts().front());
    if (rounds.is_worth_another(changes)) continue;
    index.id = latest->catalog->next_id();
    const Invocation now{invocation.session, invocation.client, invocation.parameters, latest,
                         invocation.plan,    invocation.text};
    if (now.change_catalog(record, tag, names)) return true;
  }
}

}  // namespace freshet
