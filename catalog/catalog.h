#pragma once

#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "catalog/relation.h"

namespace freshet {

using RelationPtr = std::shared_ptr<const Relation>;

/// All definitions at one moment. DDL copies the catalog and publishes the changed copy, so readers need no lock.
class Catalog {
 public:
  /// Ids below this are for system relations.
  static constexpr RelationId kFirstUserId = 16384;

  /// Differs between any two catalogs of one run that differ.
  uint64_t version() const { return version_; }

  /// The id for the next new relation.
  RelationId next_id() const { return next_id_; }

  /// Null if there is none.
  RelationPtr find(RelationId id) const;
  RelationPtr find(std::string_view schema_name, std::string_view name) const;

  /// By id, so that a view comes after its inputs.
  const std::map<RelationId, RelationPtr>& relations() const { return by_id_; }

  /// The views that read `id` directly.
  std::vector<RelationPtr> dependents(RelationId id) const;

  void add(Relation relation);
  void remove(RelationId id);

  /// Keeps the ids of dropped relations from being used again after a restart.
  void reserve_ids_below(RelationId id);

 private:
  uint64_t version_ = 0;
  RelationId next_id_ = kFirstUserId;
  std::map<RelationId, RelationPtr> by_id_;
  std::map<std::pair<std::string_view, std::string_view>, RelationPtr> by_name_;  // Keys point into the relations.
};

}  // namespace freshet
