// CREATE INDEX and DROP INDEX.

#include <algorithm>
#include <map>

#include "planner/expressions/expression_binder.h"
#include "planner/statements/ddl/constraints.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

void require_indexable(const Relation& relation, const ast::CreateIndex& syntax) {
  const size_t position = syntax.relation.position;
  if (relation.kind == RelationKind::Stream) {
    throw unsupported("an index on a stream", "Index a view of the stream.").at(position);
  }
  if (!relation.is_stored()) {
    throw error_at(position, sqlstate::kWrongObjectType, "cannot create index on relation \"{}\"", relation.name)
        .with_detail("It has no stored rows.");
  }
  refuse_built_in(relation, position);
  if (relation.connector && syntax.unique) {
    throw unsupported("a unique index on a table with a connector", "The other system decides what the table holds.")
        .at(position);
  }
  if (relation.is_view() && syntax.unique) {
    throw unsupported("a unique index on a view", "Leave UNIQUE out: a view cannot refuse a row.").at(position);
  }
  if (relation.versions && syntax.unique) {
    throw unsupported("a unique index on a versioned table", "Leave UNIQUE out: no version is ever refused.")
        .at(position);
  }
  if (syntax.where)
    throw unsupported("a partial index", "Index a view that has the condition.").at(start_of(*syntax.where));
  if (syntax.method && syntax.method->text != "btree" && syntax.method->text != "hash") {
    throw unsupported("index method " + syntax.method->text, "Leave USING out.").at(syntax.method->position);
  }
}

/// Directions change nothing about what a lookup finds.
std::vector<uint32_t> indexed_columns(const Relation& relation, std::span<const ast::SortKey> keys) {
  check_index_width(keys.size(), start_of(keys.back().expr));
  std::vector<uint32_t> columns;
  for (const ast::SortKey& key : keys) {
    const auto* name = key.expr.as<ast::ColumnRef>();
    if (name == nullptr || name->names.size() > 1) {
      throw unsupported("an index on an expression", "Index a generated column.").at(start_of(key.expr));
    }
    const uint32_t column = find_column(relation, {name->names[0], key.expr.position});
    if (std::ranges::count(columns, column) == 0) columns.push_back(column);
  }
  return columns;
}

/// Null, and a notice, if IF EXISTS finds no such index.
RelationPtr find_indexed(Context& context, const ast::QualifiedName& name, bool if_exists) {
  if (RelationPtr owner = context.find_indexed(name)) return owner;
  if (context.find_relation(name))
    throw error_at(name.position, sqlstate::kWrongObjectType, "\"{}\" is not an index", name.name);
  const std::string message = fmt::format("index \"{}\" does not exist", name.name);
  if (!if_exists) throw Error(sqlstate::kUndefinedObject, message).at(name.position);
  context.notices.push_back({.message = message + ", skipping"});
  return nullptr;
}

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::CreateIndex& syntax) {
  planned::ChangeCatalog plan{.tag = "CREATE INDEX"};
  Relation relation = *context.relation(syntax.relation);
  context.rights.require_owner(relation);
  require_indexable(relation, syntax);
  require_create_in(context.rights, context.catalog, relation.schema_name);
  std::vector<uint32_t> columns = indexed_columns(relation, syntax.keys);
  if (!syntax.name) {
    plan.names = default_name(relation, columns, "idx", [&](const std::string& name) {
      return is_name_taken(context.catalog, relation.schema_name, name);
    });
  } else if (claim_name(context, relation.schema_name, *syntax.name, syntax.if_not_exists)) {
    plan.names = syntax.name->text;
  } else {
    return plan;
  }
  relation.indexes.push_back({plan.names, std::move(columns), syntax.unique, context.catalog.next_id()});
  plan.change.relations.push_back(std::move(relation));
  return plan;
}

planned::ChangeCatalog plan_drop_index(Context& context, const ast::Drop& syntax) {
  planned::ChangeCatalog plan{.tag = "DROP INDEX"};
  std::map<RelationId, Relation> changed;
  for (const ast::QualifiedName& name : syntax.names) {
    const RelationPtr owner = find_indexed(context, name, syntax.if_exists);
    if (owner == nullptr) continue;
    require_droppable(context, *owner);
    refuse_built_in(*owner, name.position);
    if (name.name == owner->key_name || std::ranges::find(owner->indexes, name.name, &Index::name)->constraint) {
      throw error_at(name.position, sqlstate::kDependentObjectsStillExist,
                     "cannot drop index {0} because constraint {0} on {1} requires it", name.name, describe(*owner));
    }
    std::erase_if(changed.try_emplace(owner->id, *owner).first->second.indexes,
                  [&](const Index& index) { return index.name == name.name; });
    mention(plan.names, name.name);
  }
  for (auto& [id, relation] : changed) plan.change.relations.push_back(std::move(relation));
  return plan;
}

}  // namespace freshet::planner
