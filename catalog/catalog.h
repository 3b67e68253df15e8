#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/relation.h"
#include "catalog/role.h"
#include "catalog/sql_function.h"

namespace freshet {

using RelationPtr = std::shared_ptr<const Relation>;
using SqlFunctionPtr = std::shared_ptr<const SqlFunction>;
using NamespacePtr = std::shared_ptr<const Namespace>;
using RolePtr = std::shared_ptr<const Role>;

/// The name of the one database, and at first of the role kFirstRole.
inline constexpr std::string_view kDefaultName = "freshet";

/// What any DDL statement does, as the log holds it. Members are stored by position: add at the end.
struct CatalogChange {
  /// Each is new, or takes the place of the one with its id. A new view comes after its inputs.
  std::vector<Relation> relations;
  std::vector<SqlFunction> functions;
  std::vector<Namespace> schemas;
  std::vector<Role> roles;
  std::optional<Permissions> database;
  std::optional<std::string> decoy_key;

  std::vector<RelationId> dropped;  ///< Objects of any of those kinds, with every view before its inputs.

  bool empty() const {
    return relations.empty() && functions.empty() && schemas.empty() && roles.empty() && !database && dropped.empty();
  }
  void fields(auto& archive) { archive(relations, functions, schemas, roles, database, decoy_key, dropped); }
};

/// All definitions at one moment. DDL copies the catalog and publishes the changed copy, so readers need no lock.
class Catalog {
 public:
  /// Ids below this are for system relations.
  static constexpr RelationId kFirstUserId = 16384;

  /// Has the built-in schemas and the first role.
  Catalog();

  /// Differs between any two catalogs of one run that differ.
  uint64_t version() const { return version_; }

  /// The id for the next new relation, index, function, schema or role.
  RelationId next_id() const { return next_id_; }

  /// Null if there is none.
  RelationPtr find(RelationId id) const;
  RelationPtr find(std::string_view schema_name, std::string_view name) const;

  /// The relation that has an index or a primary key of that name, or null. These share the names of relations.
  RelationPtr find_indexed(std::string_view schema_name, std::string_view index_name) const;

  /// By id. A view that was replaced may come before its inputs.
  const std::map<RelationId, RelationPtr>& relations() const { return by_id_; }

  const std::map<RelationId, SqlFunctionPtr>& functions() const { return functions_; }
  std::vector<SqlFunctionPtr> overloads(std::string_view schema_name, std::string_view name) const;

  /// With the built-in ones.
  const std::map<RelationId, NamespacePtr>& schemas() const { return schemas_; }
  NamespacePtr find_schema(std::string_view name) const;

  const std::map<RoleId, RolePtr>& roles() const { return roles_; }
  RolePtr find_role(RoleId id) const;
  RolePtr find_role(std::string_view name) const;

  const Permissions& database() const { return database_; }

  /// A secret from which unknown users get their salts, so that they look like known ones. Made with the first
  /// password.
  const std::string& decoy_key() const { return decoy_key_; }

  void apply(const CatalogChange& change);

  /// The change that makes this catalog of a new one, but for its system relations.
  CatalogChange contents() const;

  /// Takes the place of the one with the same id, if there is one.
  void add(Relation relation);

  /// Keeps the ids of dropped objects from being used again after a restart.
  void reserve_ids_below(RelationId id);

 private:
  using Name = std::pair<std::string_view, std::string_view>;  // Points into the object that it names.

  void add(SqlFunction function);
  void add(Namespace schema);
  void add(Role role);
  void remove(RelationId id);

  uint64_t version_ = 0;
  RelationId next_id_ = kFirstUserId;
  std::map<RelationId, RelationPtr> by_id_;
  std::map<Name, RelationPtr> by_name_;
  std::map<Name, RelationPtr> by_index_name_;
  std::map<RelationId, SqlFunctionPtr> functions_;
  std::multimap<Name, SqlFunctionPtr> functions_by_name_;
  std::map<RelationId, NamespacePtr> schemas_;
  std::map<std::string_view, NamespacePtr> schemas_by_name_;
  std::map<RoleId, RolePtr> roles_;
  std::map<std::string_view, RolePtr> roles_by_name_;
  Permissions database_;
  std::string decoy_key_;
};

}  // namespace freshet
