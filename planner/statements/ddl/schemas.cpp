// CREATE SCHEMA and DROP SCHEMA.

#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/statements.h"

namespace freshet::planner {
namespace {

bool is_built_in(std::string_view name) {
  return name == kPublicSchema || name == kSystemSchema || name == "pg_catalog" || name == "information_schema";
}

}  // namespace

planned::Create plan_action(Context& context, const ast::CreateSchema& syntax) {
  const auto& [name, position] = syntax.name;
  if (name.starts_with("pg_")) {
    throw error_at(position, sqlstate::kReservedName, "unacceptable schema name \"{}\"", name)
        .with_detail("Names that start with \"pg_\" are for the system.");
  }
  planned::Create create{.tag = "CREATE SCHEMA"};
  if (is_built_in(name) || context.catalog.schemas().contains(name)) {
    const std::string message = fmt::format("schema \"{}\" already exists", name);
    if (!syntax.if_not_exists) throw Error(sqlstate::kDuplicateSchema, message).at(position);
    context.notices.push_back({.code = sqlstate::kDuplicateSchema, .message = message + ", skipping"});
    return create;
  }
  create.name = name;
  create.schemas = {name};
  return create;
}

planned::Drop plan_action(Context& context, const ast::DropSchema& syntax) {
  std::set<std::string> schemas;
  for (const auto& [name, position] : syntax.names) {
    if (is_built_in(name)) {
      throw error_at(position, sqlstate::kDependentObjectsStillExist,
                     "cannot drop schema {} because it is required by the database system", name);
    }
    if (context.catalog.schemas().contains(name)) {
      schemas.insert(name);
      continue;
    }
    const std::string message = fmt::format("schema \"{}\" does not exist", name);
    if (!syntax.if_exists) throw Error(sqlstate::kInvalidSchemaName, message).at(position);
    context.notices.push_back({.message = message + ", skipping"});
  }
  return plan_drop(context, "DROP SCHEMA", {}, schemas, syntax.cascade);
}

}  // namespace freshet::planner
