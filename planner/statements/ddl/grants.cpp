// GRANT and REVOKE of privileges.

#include <algorithm>
#include <map>

#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/objects.h"

namespace freshet::planner {
namespace {

using Target = ast::GrantPrivileges::Target;

class Granter {
 public:
  /// `all` are the privileges that apply to that `kind` of object.
  Granter(Context& context, const ast::GrantPrivileges& syntax, std::string_view kind, Privileges all)
      : context_(context), revoke_(syntax.revoke), all_(all) {
    for (const ast::RoleName& name : syntax.grantees) {
      grantees_.push_back(name.kind == ast::RoleName::Kind::Public ? kPublicRole : role_named(context, name)->id);
    }
    if (syntax.privileges.empty()) chosen_ = all;
    for (const auto& [word, position] : syntax.privileges) {
      const std::optional<Privilege> privilege = find_privilege(word);
      if (!privilege) throw error_at(position, sqlstate::kSyntaxError, "unrecognized privilege type \"{}\"", word);
      if (!all.has(*privilege)) {
        throw error_at(position, sqlstate::kInvalidGrantOperation, "invalid privilege type {} for {}",
                       keyword_of(*privilege), kind);
      }
      chosen_.add({*privilege});
    }
  }

  /// False, with a warning, if the role may use the object but does not own it.
  bool change(Permissions& permissions, std::string_view kind, const std::string& name) {
    if (!context_.rights.owns(permissions)) {
      if (!context_.rights.has_any(permissions)) {
        throw Error(sqlstate::kInsufficientPrivilege, fmt::format("permission denied for {} {}", kind, name));
      }
      context_.notices.push_back(
          {Notice::Severity::Warning, revoke_ ? sqlstate::kPrivilegeNotRevoked : sqlstate::kPrivilegeNotGranted,
           fmt::format("no privileges {} for \"{}\"", revoke_ ? "could be revoked" : "were granted", name)});
      return false;
    }
    for (const RoleId grantee : grantees_) {
      revoke_ ? permissions.revoke(grantee, chosen_, all_) : permissions.grant(grantee, chosen_, all_);
    }
    return true;
  }

 private:
  Context& context_;
  bool revoke_;
  Privileges all_;
  Privileges chosen_;
  std::vector<RoleId> grantees_;
};

Error system_object(const ast::QualifiedName& name) {
  return unsupported("changing the privileges of " + full_name(name),
                     "Every role may read the system relations, which show it only what it may see.")
      .at(name.position);
}

NamespacePtr user_schema(const Context& context, const ast::QualifiedName& name) {
  NamespacePtr schema = schema_named(context, {name.name, name.position});
  if (schema->is_system()) throw system_object(name);
  return schema;
}

std::map<RelationId, RelationPtr> named_relations(const Context& context, const ast::GrantPrivileges& syntax) {
  std::map<RelationId, RelationPtr> found;
  for (const ast::QualifiedName& name : syntax.objects) {
    if (syntax.target == Target::RelationsInSchemas) {
      const NamespacePtr schema = user_schema(context, name);
      context.rights.require(Privilege::Usage, *schema);
      for (const auto& [id, relation] : context.catalog.relations()) {
        if (relation->schema_name == schema->name && !relation->versions_of && !relation->sink) found[id] = relation;
      }
      continue;
    }
    if (context.find_indexed(name)) {
      throw error_at(name.position, sqlstate::kWrongObjectType, "\"{}\" is an index", name.name);
    }
    const RelationPtr relation = context.relation(name);
    if (relation->kind == RelationKind::System) throw system_object(name);
    found[relation->id] = relation;
  }
  return found;
}

void change_relations(Context& context, const ast::GrantPrivileges& syntax, CatalogChange& change) {
  Granter granter(context, syntax, "table", kRelationPrivileges);
  for (const auto& [id, old] : named_relations(context, syntax)) {
    Relation relation = *old;
    if (granter.change(relation.permissions, kind_name(old->kind), old->name)) {
      change.relations.push_back(std::move(relation));
    }
  }
}

void change_schemas(Context& context, const ast::GrantPrivileges& syntax, CatalogChange& change) {
  Granter granter(context, syntax, "schema", kSchemaPrivileges);
  for (const ast::QualifiedName& name : syntax.objects) {
    Namespace schema = *user_schema(context, name);
    if (granter.change(schema.permissions, "schema", schema.name)) change.schemas.push_back(std::move(schema));
  }
}

void change_database(Context& context, const ast::GrantPrivileges& syntax, CatalogChange& change) {
  Granter granter(context, syntax, "database", kDatabasePrivileges);
  for (const ast::QualifiedName& name : syntax.objects) {
    if (name.name != context.session.database && name.name != kDefaultName) {
      throw error_at(name.position, sqlstate::kInvalidCatalogName, "database \"{}\" does not exist", name.name);
    }
    Permissions permissions = context.catalog.database();
    if (granter.change(permissions, "database", name.name)) change.database = std::move(permissions);
  }
}

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::GrantPrivileges& syntax) {
  planned::ChangeCatalog plan{.tag = syntax.revoke ? "REVOKE" : "GRANT"};
  for (const ast::QualifiedName& name : syntax.objects) mention(plan.names, full_name(name));
  plan.names.insert(0, "ON ");
  if (syntax.target == Target::Schemas) {
    change_schemas(context, syntax, plan.change);
  } else if (syntax.target == Target::Databases) {
    change_database(context, syntax, plan.change);
  } else {
    change_relations(context, syntax, plan.change);
  }
  return plan;
}

}  // namespace freshet::planner
