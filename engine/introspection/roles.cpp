// Roles and their members. No relation tells anything of a password, not even whether there is one.

#include <algorithm>

#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

void list_roles(Listing& out) {
  for (const auto& [id, role] : out.viewer().catalog().roles()) {
    out.add({{"oid", id},
             {"rolname", role->name},
             {"rolsuper", role->superuser},
             {"rolinherit", role->inherit},
             {"rolcreaterole", role->create_role},
             {"rolcreatedb", role->create_database},
             {"rolcanlogin", role->login},
             {"rolconnlimit", role->connection_limit}});
  }
}

void list_users(Listing& out) {
  for (const auto& [id, role] : out.viewer().catalog().roles()) {
    if (!role->login) continue;
    out.add({{"usename", role->name},
             {"usesysid", id},
             {"usecreatedb", role->create_database},
             {"usesuper", role->superuser}});
  }
}

void list_groups(Listing& out) {
  const auto& roles = out.viewer().catalog().roles();
  for (const auto& [id, group] : roles) {
    if (group->login) continue;
    std::vector<int64_t> members;
    for (const auto& [member_id, member] : roles) {
      if (std::ranges::count(member->member_of, id) > 0) members.push_back(member_id);
    }
    out.add({{"groname", group->name}, {"grosysid", id}, {"grolist", array_value(array_of(TypeId::Oid), members)}});
  }
}

void list_memberships(Listing& out) {
  for (const auto& [id, role] : out.viewer().catalog().roles()) {
    for (const RoleId group : role->member_of) out.add({{"roleid", group}, {"member", id}});
  }
}

constexpr std::string_view kUserColumns =
    "usename name, usesysid oid, usecreatedb usesuper userepl usebypassrls bool=f, passwd text=********, "
    "valuntil timestamptz, useconfig _text";

constexpr Definition kDefinitions[] = {
    {kPgAuthid, "pg_authid",
     "oid oid, rolname name, rolsuper rolinherit rolcreaterole rolcreatedb rolcanlogin rolreplication rolbypassrls "
     "bool, rolconnlimit int4, rolpassword text?=********, rolvaliduntil timestamptz?",
     list_roles},
    {1261, "pg_auth_members", "roleid member oid, grantor oid=10, admin_option bool", list_memberships},
    {12000, "pg_roles",
     "rolname name, rolsuper rolinherit rolcreaterole rolcreatedb rolcanlogin rolreplication bool=f, rolconnlimit "
     "int4, rolpassword text=********, rolvaliduntil timestamptz, rolbypassrls bool=f, rolconfig _text, oid oid",
     list_roles},
    {12005, "pg_shadow", kUserColumns, list_users},
    {12010, "pg_group", "groname name, grosysid oid, grolist _oid", list_groups},
    {12014, "pg_user", kUserColumns, list_users},
};

}  // namespace

Definitions role_relations() { return kDefinitions; }

}  // namespace freshet::introspection
