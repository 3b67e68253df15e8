#include "catalog/flow_order.h"

#include <set>

namespace freshet {
namespace {

void place(const RelationPtr& relation, const Catalog& catalog, std::set<RelationId>& seen,
           std::vector<RelationPtr>& order) {
  if (!seen.insert(relation->id).second) return;
  if (relation->query) {
    for (const RelationId input : plan::scanned_relations(*relation->query)) {
      place(catalog.find(input), catalog, seen, order);
    }
  }
  order.push_back(relation);
}

}  // namespace

std::vector<RelationPtr> in_flow_order(const Catalog& catalog) {
  std::set<RelationId> seen;
  std::vector<RelationPtr> order;
  for (const auto& [id, relation] : catalog.relations()) place(relation, catalog, seen, order);
  return order;
}

}  // namespace freshet
