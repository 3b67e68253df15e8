#include "engine/commit/disk_rules.h"

#include <algorithm>

#include "storage/memory_budget.h"

namespace freshet {

void require_room_for_data(const DiskSpace& space) {
  space.require_room();
  require_room_for_state();
}

bool adds_data(const Record& record, const Catalog& catalog) {
  const auto* ddl = std::get_if<CatalogRecord>(&record);
  if (ddl == nullptr) return false;
  return std::ranges::any_of(ddl->change.relations, [&](const Relation& relation) {
    const RelationPtr old = catalog.find(relation.id);
    return old == nullptr ? relation.is_stored() : relation.indexes.size() > old->indexes.size();
  });
}

}  // namespace freshet
