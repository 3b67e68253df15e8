#include "planner/binder/context.h"

#include "planner/binder/spelling.h"

namespace freshet::planner {

std::string full_name(const ast::QualifiedName& name) {
  return name.schema.empty() ? name.name : name.schema + "." + name.name;
}

void Context::count_sources(size_t more, std::optional<size_t> position) {
  if ((sources += more) <= kMaxSources) return;
  Error error(sqlstate::kStatementTooComplex, "statement has too many joins and subqueries");
  error.hint = fmt::format("The limit is {} joins, subqueries and common tables in all.", kMaxSources);
  error.position = position;
  throw error;
}

RelationPtr Context::find_relation(const ast::QualifiedName& name) const {
  return catalog.find(name.schema.empty() ? kPublicSchema : name.schema, name.name);
}

RelationPtr Context::relation(const ast::QualifiedName& name) const {
  if (RelationPtr found = find_relation(name)) return found;
  if (name.schema == "pg_catalog" || name.schema == "information_schema") {
    throw unsupported(full_name(name), "Use SHOW STREAMS, SHOW TABLES, SHOW VIEWS or freshet.relations.")
        .at(name.position);
  }
  NearestName nearest(name.name);
  for (const auto& [_, candidate] : catalog.relations()) {
    const bool qualify = candidate->schema_name != kPublicSchema;
    nearest.consider(candidate->name, qualify ? candidate->schema_name : "");
  }
  throw error_at(name.position, sqlstate::kUndefinedTable, "relation \"{}\" does not exist", full_name(name))
      .with_hint(nearest.hint("the relation"));
}

}  // namespace freshet::planner
