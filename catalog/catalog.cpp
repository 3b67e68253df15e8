#include "catalog/catalog.h"

#include <algorithm>

namespace freshet {

RelationPtr Catalog::find(RelationId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

RelationPtr Catalog::find(std::string_view schema_name, std::string_view name) const {
  const auto found = by_name_.find({schema_name, name});
  return found == by_name_.end() ? nullptr : found->second;
}

std::vector<RelationPtr> Catalog::dependents(RelationId id) const {
  std::vector<RelationPtr> views;
  for (const auto& [_, relation] : by_id_) {
    if (relation->query && std::ranges::count(plan::scanned_relations(*relation->query), id) > 0) {
      views.push_back(relation);
    }
  }
  return views;
}

void Catalog::add(Relation relation) {
  const auto added = std::make_shared<const Relation>(std::move(relation));
  by_id_.emplace(added->id, added);
  by_name_.emplace(std::pair<std::string_view, std::string_view>(added->schema_name, added->name), added);
  reserve_ids_below(added->id + 1);
  ++version_;
}

void Catalog::remove(RelationId id) {
  const RelationPtr removed = by_id_.at(id);
  by_name_.erase({removed->schema_name, removed->name});
  by_id_.erase(id);
  ++version_;
}

void Catalog::reserve_ids_below(RelationId id) { next_id_ = std::max(next_id_, id); }

}  // namespace freshet
