// CREATE ROLE, ALTER ROLE, DROP ROLE, and GRANT and REVOKE of membership.

#include "planner/statements/ddl/roles.h"

#include <algorithm>
#include <set>

#include "auth/password.h"
#include "auth/policy.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/ddl/quotas.h"

namespace freshet::planner {
namespace {

/// The roles as one statement has changed them so far.
class RoleEditor {
 public:
  RoleEditor(Context& context, std::string tag) : context_(context), catalog_(context.catalog), plan_{std::move(tag)} {}

  void put(const Role& role) {
    catalog_.apply({.roles = {role}});
    std::erase_if(plan_.change.roles, [&](const Role& earlier) { return earlier.id == role.id; });
    plan_.change.roles.push_back(role);
  }

  void apply_options(Role role, const ast::RoleOptions& options) {
    role.superuser = options.superuser.value_or(role.superuser);
    role.login = options.login.value_or(role.login);
    role.inherit = options.inherit.value_or(role.inherit);
    role.create_role = options.create_role.value_or(role.create_role);
    role.create_database = options.create_database.value_or(role.create_database);
    role.connection_limit = options.connection_limit.value_or(role.connection_limit);
    if (role.connection_limit < -1) {
      throw Error(sqlstate::kInvalidParameterValue, fmt::format("invalid connection limit: {}", role.connection_limit));
    }
    if (options.quotas) apply_quotas(context_, role, *options.quotas);
    if (options.password) role.password = verifier_of(*options.password);
    put(role);
  }

  void set_membership(RoleId group_id, RoleId member_id, bool wanted) {
    const RolePtr group = catalog_.find_role(group_id);
    Role member = *catalog_.find_role(member_id);
    require_manager(context_, group->superuser, "grant or revoke");
    if (wanted && (group_id == member_id || belongs_to(catalog_, group_id, member_id))) {
      throw Error(sqlstate::kInvalidGrantOperation,
                  fmt::format(R"(role "{}" is a member of role "{}")", group->name, member.name));
    }
    const bool was_member = std::erase(member.member_of, group_id) > 0;
    if (was_member == wanted) {
      context_.notices.push_back({.severity = wanted ? Notice::Severity::Notice : Notice::Severity::Warning,
                                  .code = wanted ? sqlstate::kSuccessfulCompletion : sqlstate::kWarning,
                                  .message = fmt::format(R"(role "{}" is {} a member of role "{}")", member.name,
                                                         wanted ? "already" : "not", group->name)});
      return;
    }
    if (wanted) member.member_of.push_back(group_id);
    put(member);
  }

  void drop(const std::set<RoleId>& dropped) {
    plan_.change.dropped.assign(dropped.begin(), dropped.end());
    catalog_.apply({.dropped = plan_.change.dropped});
    for (const auto& [id, old] : context_.catalog.roles()) {
      Role role = *old;
      const auto is_dropped = [&](RoleId other) { return dropped.contains(other); };
      if (!is_dropped(id) && std::erase_if(role.member_of, is_dropped) > 0) put(role);
    }
  }

  planned::ChangeCatalog finish(std::string names) && {
    auth::check_not_locked_out(catalog_);
    if (auth::has_passwords(catalog_)) auth::prepare_for_passwords(catalog_, plan_.change);
    plan_.names = std::move(names);
    return std::move(plan_);
  }

 private:
  std::optional<ScramVerifier> verifier_of(const ast::RoleOptions::Password& password) {
    if (!password.secret) return std::nullopt;
    // With no position, since a client would print the line that has it.
    std::optional<ScramVerifier> verifier = auth::verifier_for(*password.secret);
    if (!verifier) context_.notices.push_back({.message = "empty string is not a valid password, clearing password"});
    return verifier;
  }

  Context& context_;
  Catalog catalog_;
  planned::ChangeCatalog plan_;
};

bool sets_only_password(const ast::RoleOptions& options) {
  return options.password && !options.superuser && !options.login && !options.inherit && !options.create_role &&
         !options.create_database && !options.connection_limit && !options.quotas;
}

void refuse_if_needed(const Context& context, const Role& role) {
  const Catalog& catalog = context.catalog;
  std::vector<std::string> reasons;
  const auto consider = [&](const Permissions& permissions, const auto& describe_object) {
    if (permissions.owner == role.id) {
      reasons.push_back("owner of " + describe_object());
    } else if (permissions.grants && std::ranges::count(*permissions.grants, role.id, &Grant::grantee) > 0) {
      reasons.push_back("privileges for " + describe_object());
    }
  };
  consider(catalog.database(), [] { return fmt::format("database {}", kDefaultName); });
  for (const auto& [id, schema] : catalog.schemas()) {
    consider(schema->permissions, [&] { return "schema " + schema->name; });
  }
  for (const auto& [id, relation] : catalog.relations()) {
    if (!relation->versions_of) consider(relation->permissions, [&] { return describe(context, id); });
  }
  for (const auto& [id, function] : catalog.functions()) {
    consider(function->permissions, [&] { return describe(context, id); });
  }
  if (reasons.empty()) return;
  throw Error(sqlstate::kDependentObjectsStillExist,
              fmt::format("role \"{}\" cannot be dropped because some objects depend on it", role.name))
      .with_detail(list_objects(reasons))
      .with_hint("Drop them or give them another owner, and revoke its privileges.");
}

void check_droppable(const Context& context, const Role& role) {
  if (const std::string_view place = place_in_session(context, role); !place.empty()) {
    throw Error(sqlstate::kObjectInUse, fmt::format("{} cannot be dropped", place));
  }
  require_manager(context, role.superuser, "drop");
  if (role.id == kFirstRole) {
    throw Error(sqlstate::kDependentObjectsStillExist,
                fmt::format("cannot drop role {} because it is required by the database system", role.name));
  }
  refuse_if_needed(context, role);
}

}  // namespace

void claim_role_name(const Catalog& catalog, const ast::Identifier& name) {
  if (name.text.starts_with("pg_") || name.text == "public" || name.text == "none") {
    throw Error(sqlstate::kReservedName, fmt::format("role name \"{}\" is reserved", name.text));
  }
  if (catalog.find_role(name.text) != nullptr) {
    throw Error(sqlstate::kDuplicateObject, fmt::format("role \"{}\" already exists", name.text));
  }
}

std::string_view place_in_session(const Context& context, const Role& role) {
  if (role.name == context.session.user) return "current user";
  return role.name == context.session.session_user ? "session user" : "";
}

planned::ChangeCatalog plan_action(Context& context, const ast::CreateRole& syntax) {
  require_manager(context, syntax.options.superuser.value_or(false), "create");
  claim_role_name(context.catalog, syntax.name);
  const RoleId id = context.catalog.next_id();
  RoleEditor editor(context, "CREATE ROLE");
  editor.apply_options({.id = id, .name = syntax.name.text}, syntax.options);
  for (const ast::RoleName& group : syntax.member_of) editor.set_membership(role_named(context, group)->id, id, true);
  for (const ast::RoleName& member : syntax.members) editor.set_membership(id, role_named(context, member)->id, true);
  return std::move(editor).finish(syntax.name.text);
}

planned::ChangeCatalog plan_action(Context& context, const ast::AlterRole& syntax) {
  const RolePtr role = role_named(context, syntax.role);
  if (role->id != context.rights.role() || !sets_only_password(syntax.options)) {
    require_manager(context, role->superuser || syntax.options.superuser.has_value(), "alter");
  }
  if (role->id == kFirstRole && syntax.options.superuser == false) {
    throw unsupported("taking SUPERUSER from the first role", "Give it NOLOGIN instead.");
  }
  RoleEditor editor(context, "ALTER ROLE");
  editor.apply_options(*role, syntax.options);
  return std::move(editor).finish(role->name);
}

planned::ChangeCatalog plan_action(Context& context, const ast::DropRole& syntax) {
  require_manager(context, false, "drop");
  std::set<RoleId> dropped;
  std::string names;
  for (const ast::Identifier& name : syntax.names) {
    if (syntax.if_exists && context.catalog.find_role(name.text) == nullptr) {
      context.notices.push_back({.message = fmt::format("role \"{}\" does not exist, skipping", name.text)});
      continue;
    }
    const RolePtr role = role_named(context, name);
    check_droppable(context, *role);
    dropped.insert(role->id);
    mention(names, role->name);
  }
  RoleEditor editor(context, "DROP ROLE");
  editor.drop(dropped);
  return std::move(editor).finish(std::move(names));
}

planned::ChangeCatalog plan_action(Context& context, const ast::GrantRoles& syntax) {
  RoleEditor editor(context, syntax.revoke ? "REVOKE ROLE" : "GRANT ROLE");
  std::string names;
  for (const ast::Identifier& name : syntax.roles) {
    const RolePtr group = role_named(context, name);
    for (const ast::RoleName& member : syntax.members) {
      editor.set_membership(group->id, role_named(context, member)->id, !syntax.revoke);
    }
    mention(names, group->name);
  }
  return std::move(editor).finish(std::move(names));
}

}  // namespace freshet::planner
