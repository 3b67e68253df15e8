#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/relation.h"
#include "catalog/sql_function.h"

namespace freshet {

using RelationPtr = std::shared_ptr<const Relation>;
using SqlFunctionPtr = std::shared_ptr<const SqlFunction>;

/// All definitions at one moment. DDL copies the catalog and publishes the changed copy, so readers need no lock.
class Catalog {
 public:
  /// Ids below this are for system relations.
  static constexpr RelationId kFirstUserId = 16384;

  /// Differs between any two catalogs of one run that differ.
  uint64_t version() const { return version_; }

  /// The id for the next new relation, index or function.
  RelationId next_id() const { return next_id_; }

  /// Null if there is none.
  RelationPtr find(RelationId id) const;
  RelationPtr find(std::string_view schema_name, std::string_view name) const;

  /// The relation that has an index or a primary key of that name, or null. These share the names of relations.
  RelationPtr find_indexed(std::string_view schema_name, std::string_view index_name) const;

  /// By id, so that a view comes after its inputs.
  const std::map<RelationId, RelationPtr>& relations() const { return by_id_; }

  const std::map<RelationId, SqlFunctionPtr>& functions() const { return functions_; }
  std::vector<SqlFunctionPtr> overloads(std::string_view schema_name, std::string_view name) const;

  /// Those that CREATE SCHEMA made.
  const std::set<std::string>& schemas() const { return schemas_; }

  /// Each takes the place of the one with the same id, if there is one.
  void add(Relation relation);
  void add(SqlFunction function);

  /// A relation with its indexes, or a function.
  void remove(RelationId id);

  void add_schema(std::string name);
  void remove_schema(const std::string& name);

  /// Keeps the ids of dropped objects from being used again after a restart.
  void reserve_ids_below(RelationId id);

 private:
  using Name = std::pair<std::string_view, std::string_view>;  // Points into the object that it names.

  uint64_t version_ = 0;
  RelationId next_id_ = kFirstUserId;
  std::map<RelationId, RelationPtr> by_id_;
  std::map<Name, RelationPtr> by_name_;
  std::map<Name, RelationPtr> by_index_name_;
  std::map<RelationId, SqlFunctionPtr> functions_;
  std::multimap<Name, SqlFunctionPtr> functions_by_name_;
  std::set<std::string> schemas_;
};

}  // namespace freshet
