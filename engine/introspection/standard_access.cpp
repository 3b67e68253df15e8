// information_schema: roles and grants.

#include "engine/introspection/acl.h"
#include "engine/introspection/standard.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

struct Held {
  const Relation& relation;
  RoleId grantee;
  Privilege privilege;
};

/// Visits each privilege on a relation that the role gave, or has, or shares with everyone.
void for_each_held(const Viewer& viewer, const auto& visit) {
  for (const Class& object : viewer.relations()) {
    const Permissions& permissions = object.relation->permissions;
    if (!is_standard(object)) continue;
    for (const Grant& grant : permissions.grants.value_or(std::vector{Grant{permissions.owner, kRelationPrivileges}})) {
      const Rights& rights = viewer.rights();
      if (grant.grantee != kPublicRole && !rights.acts_as(grant.grantee) && !rights.owns(permissions)) continue;
      for (const Privilege privilege : kTablePrivileges) {
        if (grant.privileges.has(privilege)) visit(Held{*object.relation, grant.grantee, privilege});
      }
    }
  }
}

void add_held(Listing& out, const Held& held) {
  const RoleId owner = held.relation.permissions.owner;
  out.add({{"grantor", out.viewer().role_name(owner)},
           {"grantee", held.grantee == kPublicRole ? "PUBLIC" : out.viewer().role_name(held.grantee)},
           {"privilege_type", keyword_of(held.privilege)},
           {"is_grantable", held.grantee == owner}});
  set_table(out, held.relation);
}

/// role_table_grants leaves out what a role has only as everyone does.
template <bool kThroughPublic>
void list_table_privileges(Listing& out) {
  for_each_held(out.viewer(), [&](const Held& held) {
    if (!kThroughPublic && held.grantee == kPublicRole && !out.viewer().rights().owns(held.relation.permissions))
      return;
    add_held(out, held);
    out.set({{"with_hierarchy", held.privilege == Privilege::Select}});
  });
}

void list_column_privileges(Listing& out) {
  for_each_held(out.viewer(), [&](const Held& held) {
    if (!kColumnPrivileges.has(held.privilege)) return;
    for (uint32_t i = 0; i < held.relation.visible_columns; ++i) {
      add_held(out, held);
      out.set({{"column_name", held.relation.columns[i].name}});
    }
  });
}

void list_enabled_roles(Listing& out) {
  for (const auto& [id, role] : out.viewer().catalog().roles()) {
    if (out.viewer().rights().acts_as(id)) out.add({{"role_name", role->name}});
  }
}

void list_applicable_roles(Listing& out) {
  for (const auto& [id, role] : out.viewer().catalog().roles()) {
    if (!out.viewer().rights().acts_as(id)) continue;
    for (const RoleId group : role->member_of)
      out.add({{"grantee", role->name}, {"role_name", out.viewer().role_name(group)}});
  }
}

constexpr std::string_view kGrantColumns =
    "grantor grantee table_catalog table_schema table_name name, privilege_type is_grantable with_hierarchy varchar";

constexpr Definition kDefinitions[] = {
    {13236, "applicable_roles", "grantee role_name name, is_grantable varchar=NO", list_applicable_roles},
    {13285, "column_privileges",
     "grantor grantee table_catalog table_schema table_name column_name name, privilege_type is_grantable varchar",
     list_column_privileges},
    {13325, "enabled_roles", "role_name name", list_enabled_roles},
    {13416, "table_privileges", kGrantColumns, list_table_privileges<true>},
    {13421, "role_table_grants", kGrantColumns, list_table_privileges<false>},
};

}  // namespace

Definitions standard_access_relations() { return kDefinitions; }

}  // namespace freshet::introspection
