#include "catalog/rights.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/error.h"

namespace freshet {
namespace {

enum class Reach : uint8_t { Inherited, All };

std::vector<RoleId> groups_of(const Catalog& catalog, const Role& member, Reach reach) {
  std::vector<RoleId> groups;
  const auto add_groups = [&](const Role& role) {
    if (reach == Reach::Inherited && !role.inherit) return;
    for (const RoleId group : role.member_of) {
      if (std::ranges::find(groups, group) == groups.end()) groups.push_back(group);
    }
  };
  add_groups(member);
  for (size_t next = 0; next < groups.size();) add_groups(*catalog.find_role(groups[next++]));
  return groups;
}

RoleId id_of(const RolePtr& role) { return role ? role->id : kPublicRole; }

Error denied(std::string_view kind, std::string_view name) {
  return {sqlstate::kInsufficientPrivilege, fmt::format("permission denied for {} {}", kind, name)};
}

/// Views are live, so a check at their creation alone would let rows flow on after a REVOKE.
void require_inputs(const Catalog& catalog, const Relation& view, RoleId caller) {
  // A function reads with the rights of its caller, who in a maintained view is the owner.
  std::vector<std::pair<RelationId, RoleId>> waiting{{view.id, caller}};
  std::set<std::pair<RelationId, RoleId>> seen;
  const auto check_uses = [&](const std::vector<RelationId>& uses, RoleId reader, RoleId invoker) {
    const Rights rights(catalog, reader);
    for (const RelationId id : uses) {
      const RelationPtr input = catalog.find(id);
      if (input && !rights.has(Privilege::Select, *input)) {
        throw denied(kind_name(input->kind), input->name)
            .with_detail(fmt::format("View {} reads it with the rights of role {}.", view.name,
                                     reader == kPublicRole ? "public" : catalog.find_role(reader)->name));
      }
      if ((!input || input->is_view() || input->kind == RelationKind::NamedQuery) && seen.emplace(id, invoker).second) {
        waiting.emplace_back(id, invoker);
      }
    }
  };
  while (!waiting.empty()) {
    const auto [id, invoker] = waiting.back();
    waiting.pop_back();
    if (const RelationPtr reader = catalog.find(id)) {
      const RoleId owner = reader->permissions.owner;
      check_uses(reader->uses, owner, reader->is_view() ? owner : invoker);
    } else {
      check_uses(catalog.functions().at(id)->uses, invoker, invoker);
    }
  }
}

}  // namespace

Rights::Rights(const Catalog& catalog, RoleId role) : catalog_(catalog), role_(kPublicRole) {
  const RolePtr found = catalog.find_role(role);
  if (found == nullptr) return;
  role_ = role;
  superuser_ = found->superuser;
  if (!superuser_) inherited_ = groups_of(catalog, *found, Reach::Inherited);
}

Rights::Rights(const Catalog& catalog, std::string_view role_name)
    : Rights(catalog, id_of(catalog.find_role(role_name))) {}

bool Rights::acts_as(RoleId other) const {
  return superuser_ || other == role_ || std::ranges::find(inherited_, other) != inherited_.end();
}

bool Rights::is_member_of(RoleId other) const { return acts_as(other) || belongs_to(catalog_, role_, other); }

bool Rights::has(Privilege privilege, const Permissions& object) const {
  if (superuser_ || !object.grants) return owns(object);
  return std::ranges::any_of(*object.grants, [&](const Grant& grant) {
    return grant.privileges.has(privilege) && (grant.grantee == kPublicRole || acts_as(grant.grantee));
  });
}

bool Rights::has_any(const Permissions& object) const {
  if (superuser_ || !object.grants) return owns(object);
  return std::ranges::any_of(
      *object.grants, [&](const Grant& grant) { return grant.grantee == kPublicRole || acts_as(grant.grantee); });
}

bool Rights::has(Privilege privilege, const Relation& relation) const {
  if (relation.kind == RelationKind::System) return superuser_ || privilege == Privilege::Select;
  return has(privilege, (relation.versions_of ? *catalog_.find(*relation.versions_of) : relation).permissions);
}

bool Rights::may_use_schema(std::string_view name) const {
  const NamespacePtr schema = catalog_.find_schema(name);
  return schema != nullptr && has(Privilege::Usage, schema->permissions);
}

bool Rights::may_see(const Relation& relation) const {
  if (relation.versions_of) return may_see(*catalog_.find(*relation.versions_of));
  return owns(relation.permissions) || may_use_schema(relation.schema_name);
}

bool Rights::may_see(const SqlFunction& function) const {
  return owns(function.permissions) || may_use_schema(function.schema_name);
}

void Rights::require(Privilege privilege, const Relation& relation) const {
  if (!has(privilege, relation)) {
    throw denied(relation.versions_of ? "table" : kind_name(relation.kind), relation.name);
  }
  if (privilege == Privilege::Select && (relation.is_view() || relation.kind == RelationKind::NamedQuery)) {
    require_inputs(catalog_, relation, role_);
  }
}

void Rights::require(Privilege privilege, const Namespace& schema) const {
  if (!has(privilege, schema.permissions)) throw denied("schema", schema.name);
}

void Rights::require_owner(const Relation& relation) const {
  if (relation.versions_of) return require_owner(*catalog_.find(*relation.versions_of));
  require_owner(relation.permissions, fmt::format("{} {}", kind_name(relation.kind), relation.name));
}

void Rights::require_owner(const Permissions& object, std::string_view what) const {
  if (!owns(object)) throw Error(sqlstate::kInsufficientPrivilege, fmt::format("must be owner of {}", what));
}

void Rights::require_superuser(std::string_view action) const {
  if (!superuser_) throw Error(sqlstate::kInsufficientPrivilege, fmt::format("must be superuser to {}", action));
}

bool belongs_to(const Catalog& catalog, RoleId member, RoleId group) {
  const RolePtr role = catalog.find_role(member);
  return role != nullptr && std::ranges::count(groups_of(catalog, *role, Reach::All), group) > 0;
}

}  // namespace freshet
