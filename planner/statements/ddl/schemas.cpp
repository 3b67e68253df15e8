// CREATE SCHEMA and DROP SCHEMA.

#include "planner/statements/ddl/schemas.h"

#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/objects.h"

namespace freshet::planner {

bool claim_schema_name(Context& context, const ast::Identifier& name, bool if_not_exists) {
  if (name.text.starts_with("pg_")) {
    throw error_at(name.position, sqlstate::kReservedName, "unacceptable schema name \"{}\"", name.text)
        .with_detail("Names that start with \"pg_\" are for the system.");
  }
  if (context.catalog.find_schema(name.text) == nullptr) return true;
  const std::string message = fmt::format("schema \"{}\" already exists", name.text);
  if (!if_not_exists) throw Error(sqlstate::kDuplicateSchema, message).at(name.position);
  context.notices.push_back({.code = sqlstate::kDuplicateSchema, .message = message + ", skipping"});
  return false;
}

planned::ChangeCatalog plan_action(Context& context, const ast::CreateSchema& syntax) {
  const RolePtr owner = role_named(context, syntax.owner.value_or(ast::RoleName{ast::RoleName::Kind::CurrentUser}));
  require_schema_creator(context);
  require_member_of(context, *owner);
  const ast::Identifier name{syntax.name.text.empty() ? owner->name : syntax.name.text, syntax.name.position};
  planned::ChangeCatalog plan{.tag = "CREATE SCHEMA", .names = name.text};
  if (claim_schema_name(context, name, syntax.if_not_exists)) {
    plan.change.schemas.push_back({context.catalog.next_id(), name.text, {.owner = owner->id}});
  }
  return plan;
}

planned::ChangeCatalog plan_action(Context& context, const ast::DropSchema& syntax) {
  std::set<std::string> schemas;
  for (const ast::Identifier& name : syntax.names) {
    if (syntax.if_exists && context.catalog.find_schema(name.text) == nullptr) {
      context.notices.push_back({.message = fmt::format("schema \"{}\" does not exist, skipping", name.text)});
      continue;
    }
    const NamespacePtr schema = schema_named(context, name);
    context.rights.require_owner(schema->permissions, "schema " + name.text);
    if (schema->is_built_in()) {
      throw error_at(name.position, sqlstate::kDependentObjectsStillExist,
                     "cannot drop schema {} because it is required by the database system", name.text);
    }
    schemas.insert(name.text);
  }
  return plan_drop(context, "DROP SCHEMA", {}, schemas, syntax.cascade);
}

}  // namespace freshet::planner
