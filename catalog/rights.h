#pragma once

#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace freshet {

/// What one role may do, by PostgreSQL's rules. It is cheap to make, and must not outlive the catalog.
/// A role that does not exist has the rights of PUBLIC.
class Rights {
 public:
  Rights(const Catalog& catalog, RoleId role);
  Rights(const Catalog& catalog, std::string_view role_name);

  RoleId role() const { return role_; }
  bool is_superuser() const { return superuser_; }

  /// Has the privileges of that role: is it, inherits from it, or is a superuser.
  bool acts_as(RoleId other) const;

  /// May SET ROLE to it.
  bool is_member_of(RoleId other) const;

  bool owns(const Permissions& object) const { return acts_as(object.owner); }

  /// Of a schema or the database.
  bool has(Privilege privilege, const Permissions& object) const;
  bool has_any(const Permissions& object) const;

  /// Whatever its schema allows, as has_table_privilege() answers. Anyone may read a system relation.
  bool has(Privilege privilege, const Relation& relation) const;

  /// False if there is no such schema.
  bool may_use_schema(std::string_view name) const;

  /// Whether system relations and hints may mention it: the role owns it, or may use its schema.
  bool may_see(const Relation& relation) const;
  bool may_see(const SqlFunction& function) const;

  /// Whether system relations may show its definition, or anything that comes from its rows.
  bool may_read(const Relation& relation) const { return may_see(relation) && has(Privilege::Select, relation); }

  /// The rest throw 42501. To read a view, its owner must also be allowed to read its inputs.
  void require(Privilege privilege, const Relation& relation) const;
  void require(Privilege privilege, const Namespace& schema) const;
  void require_owner(const Relation& relation) const;

  /// `what` is such as "schema sales".
  void require_owner(const Permissions& object, std::string_view what) const;

  /// `action` completes "must be superuser to".
  void require_superuser(std::string_view action) const;

 private:
  const Catalog& catalog_;
  RoleId role_;
  bool superuser_ = false;
  std::vector<RoleId> inherited_;  // All roles whose privileges it has, but itself.
};

/// Directly or through others. Being a superuser does not count.
bool belongs_to(const Catalog& catalog, RoleId member, RoleId group);

}  // namespace freshet
