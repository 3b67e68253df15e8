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

RelationPtr Catalog::find_indexed(std::string_view schema_name, std::string_view index_name) const {
  const auto found = by_index_name_.find({schema_name, index_name});
  return found == by_index_name_.end() ? nullptr : found->second;
}

std::vector<SqlFunctionPtr> Catalog::overloads(std::string_view schema_name, std::string_view name) const {
  std::vector<SqlFunctionPtr> found;
  for (auto [item, end] = functions_by_name_.equal_range({schema_name, name}); item != end; ++item) {
    found.push_back(item->second);
  }
  return found;
}

void Catalog::add(Relation relation) {
  remove(relation.id);
  const auto added = std::make_shared<const Relation>(std::move(relation));
  by_id_.emplace(added->id, added);
  if (!added->versions_of) by_name_.emplace(Name(added->schema_name, added->name), added);
  reserve_ids_below(added->id + 1);
  if (!added->key_name.empty()) by_index_name_.emplace(Name(added->schema_name, added->key_name), added);
  for (const Index& index : added->indexes) {
    by_index_name_.emplace(Name(added->schema_name, index.name), added);
    reserve_ids_below(index.id + 1);
  }
}

void Catalog::add(SqlFunction function) {
  remove(function.id);
  const auto added = std::make_shared<const SqlFunction>(std::move(function));
  functions_.emplace(added->id, added);
  functions_by_name_.emplace(Name(added->schema_name, added->name), added);
  reserve_ids_below(added->id + 1);
}

void Catalog::remove(RelationId id) {
  if (const RelationPtr relation = find(id)) {
    if (!relation->versions_of) by_name_.erase({relation->schema_name, relation->name});
    by_index_name_.erase({relation->schema_name, relation->key_name});
    for (const Index& index : relation->indexes) by_index_name_.erase({relation->schema_name, index.name});
    by_id_.erase(id);
  } else if (const auto function = functions_.extract(id)) {
    auto named = functions_by_name_.lower_bound({function.mapped()->schema_name, function.mapped()->name});
    while (named->second->id != id) ++named;
    functions_by_name_.erase(named);
  }
  ++version_;
}

void Catalog::add_schema(std::string name) {
  schemas_.insert(std::move(name));
  ++version_;
}

void Catalog::remove_schema(const std::string& name) {
  schemas_.erase(name);
  ++version_;
}

void Catalog::reserve_ids_below(RelationId id) { next_id_ = std::max(next_id_, id); }

}  // namespace freshet
