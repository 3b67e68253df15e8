#include <set>

#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

std::set<RelationId> find_named(Context& context, const ast::Drop& syntax, RelationKind kind) {
  std::set<RelationId> named;
  for (const ast::QualifiedName& name : syntax.names) {
    if (const RelationPtr relation = context.find_relation(name)) {
      check_kind(*relation, kind, "DROP", name.position);
      require_droppable(context, *relation);
      refuse_built_in(*relation, name.position);
      named.insert(relation->id);
      continue;
    }
    if (context.find_indexed(name)) {
      throw error_at(name.position, sqlstate::kWrongObjectType, "\"{}\" is not a {}", name.name, kind_name(kind))
          .with_hint("Use DROP INDEX for an index.");
    }
    const std::string message = fmt::format("{} \"{}\" does not exist", kind_name(kind), full_name(name));
    if (!syntax.if_exists) throw Error(sqlstate::kUndefinedTable, message).at(name.position);
    context.notices.push_back({.message = message + ", skipping"});
  }
  return named;
}

void refuse_lone_side_outputs(const Catalog& catalog, const std::set<RelationId>& named) {
  for (const RelationId id : named) {
    const RelationPtr relation = catalog.find(id);
    if (!relation->late_rows_of || named.contains(*relation->late_rows_of)) continue;
    const std::string owner = describe(*catalog.find(*relation->late_rows_of));
    throw Error(sqlstate::kDependentObjectsStillExist,
                fmt::format("cannot drop {} because {} requires it", describe(*relation), owner))
        .with_hint(fmt::format("You can drop {} instead.", owner));
  }
}

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::Drop& syntax) {
  if (syntax.kind == ast::ObjectKind::Index) return plan_drop_index(context, syntax);
  const RelationKind kind = relation_kind(syntax.kind, syntax.names[0].position);
  const std::set<RelationId> named = find_named(context, syntax, kind);
  refuse_lone_side_outputs(context.catalog, named);
  return plan_drop(context, command("DROP", kind), named, {}, syntax.cascade);
}

}  // namespace freshet::planner
