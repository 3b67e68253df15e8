#include "catalog/catalog.h"

#include <algorithm>

namespace freshet {
namespace {

template <class Map>
typename Map::mapped_type find_in(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

Namespace built_in_schema(RelationId id, std::string_view name, std::string comment) {
  Namespace schema{.id = id, .name = std::string(name), .comment = std::move(comment)};
  schema.permissions.grant(kPublicRole, {Privilege::Usage}, kSchemaPrivileges);
  return schema;
}

}  // namespace

Catalog::Catalog() {
  add(Role{.id = kFirstRole,
           .name = std::string(kDefaultName),
           .superuser = true,
           .login = true,
           .create_role = true,
           .create_database = true});
  add(built_in_schema(Namespace::kCatalogId, kCatalogSchema, "system catalog schema"));
  add(built_in_schema(Namespace::kPublicId, kPublicSchema, "standard public schema"));
  add(built_in_schema(Namespace::kInformationId, kInformationSchema, ""));
  add(built_in_schema(Namespace::kSystemId, kSystemSchema, "the state of streams and views"));
  database_.grant(kPublicRole, {Privilege::Temporary, Privilege::Connect}, kDatabasePrivileges);
}

RelationPtr Catalog::find(RelationId id) const { return find_in(by_id_, id); }

RelationPtr Catalog::find(std::string_view schema_name, std::string_view name) const {
  return find_in(by_name_, {schema_name, name});
}

RelationPtr Catalog::find_indexed(std::string_view schema_name, std::string_view index_name) const {
  return find_in(by_index_name_, {schema_name, index_name});
}

NamespacePtr Catalog::find_schema(std::string_view name) const { return find_in(schemas_by_name_, name); }

RolePtr Catalog::find_role(RoleId id) const { return find_in(roles_, id); }

RolePtr Catalog::find_role(std::string_view name) const { return find_in(roles_by_name_, name); }

std::vector<SqlFunctionPtr> Catalog::overloads(std::string_view schema_name, std::string_view name) const {
  std::vector<SqlFunctionPtr> found;
  for (auto [item, end] = functions_by_name_.equal_range({schema_name, name}); item != end; ++item) {
    found.push_back(item->second);
  }
  return found;
}

void Catalog::apply(const CatalogChange& change) {
  for (const RelationId id : change.dropped) remove(id);
  for (const Role& role : change.roles) add(role);
  for (const Namespace& schema : change.schemas) add(schema);
  for (const Relation& relation : change.relations) add(relation);
  for (const SqlFunction& function : change.functions) add(function);
  if (change.database) database_ = *change.database;
  if (change.decoy_key) decoy_key_ = *change.decoy_key;
  ++version_;
}

CatalogChange Catalog::contents() const {
  CatalogChange all{.database = database_, .decoy_key = decoy_key_};
  for (const auto& [id, relation] : by_id_) {
    if (relation->kind != RelationKind::System) all.relations.push_back(*relation);
  }
  for (const auto& [id, function] : functions_) all.functions.push_back(*function);
  for (const auto& [id, schema] : schemas_) all.schemas.push_back(*schema);
  for (const auto& [id, role] : roles_) all.roles.push_back(*role);
  return all;
}

void Catalog::add(Relation relation) {
  remove(relation.id);
  const auto added = std::make_shared<const Relation>(std::move(relation));
  by_id_.emplace(added->id, added);
  if (!added->versions_of) by_name_.emplace(Name(added->schema_name, added->name), added);
  reserve_ids_below(std::max(added->id, added->key_id) + 1);
  if (added->sink) reserve_ids_below(added->sink->outbox + 1);
  for (const Check& check : added->checks) reserve_ids_below(check.id + 1);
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

void Catalog::add(Namespace schema) {
  remove(schema.id);
  const auto added = std::make_shared<const Namespace>(std::move(schema));
  schemas_.emplace(added->id, added);
  schemas_by_name_.emplace(added->name, added);
  reserve_ids_below(added->id + 1);
}

void Catalog::add(Role role) {
  remove(role.id);
  const auto added = std::make_shared<const Role>(std::move(role));
  roles_.emplace(added->id, added);
  roles_by_name_.emplace(added->name, added);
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
  } else if (const auto schema = schemas_.extract(id)) {
    schemas_by_name_.erase(schema.mapped()->name);
  } else if (const auto role = roles_.extract(id)) {
    roles_by_name_.erase(role.mapped()->name);
  }
  ++version_;
}

void Catalog::reserve_ids_below(RelationId id) { next_id_ = std::max(next_id_, id); }

}  // namespace freshet
