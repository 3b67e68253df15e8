#include <algorithm>
#include <set>

#include "planner/binder/common_tables.h"
#include "planner/binder/from.h"
#include "planner/statements/relations.h"
#include "planner/statements/writes/writes.h"

namespace freshet::planner {
namespace {

/// Null stands for the primary key.
std::vector<const Index*> unique_indexes(const Relation& table) {
  std::vector<const Index*> all;
  if (!table.key_name.empty()) all.push_back(nullptr);
  for (const Index& index : table.indexes) {
    if (index.unique) all.push_back(&index);
  }
  return all;
}

const Index* find_constraint(const Relation& table, const ast::Identifier& name) {
  if (name.text == table.key_name) return nullptr;
  for (const Index& index : table.indexes) {
    if (index.constraint && index.name == name.text) return &index;
  }
  if (std::ranges::count(table.checks, name.text, &Check::name) > 0) {
    throw error_at(name.position, sqlstate::kWrongObjectType,
                   "constraint in ON CONFLICT clause has no associated index");
  }
  throw error_at(name.position, sqlstate::kUndefinedObject, R"(constraint "{}" for table "{}" does not exist)",
                 name.text, table.name);
}

std::vector<const Index*> find_arbiters(const Relation& table, const ast::OnConflict& syntax) {
  if (syntax.constraint) return {find_constraint(table, *syntax.constraint)};
  std::vector<const Index*> arbiters = unique_indexes(table);
  if (syntax.columns.empty()) {
    if (syntax.assignments.empty()) return arbiters;
    throw error_at(syntax.position, sqlstate::kSyntaxError,
                   "ON CONFLICT DO UPDATE requires inference specification or constraint name")
        .with_hint("Name the key's columns, as in ON CONFLICT (id).");
  }
  std::set<uint32_t> named;
  for (const ast::Identifier& name : syntax.columns) named.insert(find_column(table, name));
  std::erase_if(arbiters, [&](const Index* index) {
    const std::vector<uint32_t>& columns = index != nullptr ? index->columns : table.key;
    return std::set(columns.begin(), columns.end()) != named;
  });
  if (!arbiters.empty()) return arbiters;
  throw error_at(syntax.position, sqlstate::kInvalidColumnReference,
                 "there is no unique or exclusion constraint matching the ON CONFLICT specification");
}

/// The existing row, and then the proposed one as `excluded`.
Scope conflict_scope(const ast::Insert& syntax, const RelationPtr& target) {
  const std::string& name = syntax.alias ? syntax.alias->text : target->name;
  if (name == "excluded") {
    throw error_at(syntax.target.position, sqlstate::kAmbiguousAlias, "table reference \"excluded\" is ambiguous")
        .with_hint("Give the table another name with AS.");
  }
  Scope scope = Scope::of(name, target->columns, target->visible_columns, target);
  scope.append(Scope::of("excluded", target->columns, target->visible_columns));
  return scope;
}

}  // namespace

std::optional<planned::OnConflict> plan_on_conflict(Context& context, const ast::Insert& syntax,
                                                    const RelationPtr& target) {
  if (!syntax.on_conflict) return std::nullopt;
  const ast::OnConflict& clause = *syntax.on_conflict;
  if (target->versions) {
    throw unsupported("ON CONFLICT on a versioned table", "Leave it out: each row is a new version of its key.")
        .at(clause.position);
  }
  planned::OnConflict rule{find_arbiters(*target, clause)};
  if (clause.constraint || !clause.columns.empty()) context.note_access(*target, planned::Access::Kind::Select);
  if (!clause.assignments.empty()) context.note_access(*target, planned::Access::Kind::Update);
  if (rule.arbiters.empty()) return std::nullopt;  // With no key, nothing conflicts.
  if (clause.assignments.empty()) return rule;

  const CommonTables tables(context, syntax.with);
  const Scope scope = conflict_scope(syntax, target);
  Source pairs{given_rows(scope.row), scope};
  bind_where(context, pairs, clause.where);
  rule.update =
      plan_sequel(context, scope.row, bind_assignments(context, *target, std::move(pairs), clause.assignments, 0));
  return rule;
}

}  // namespace freshet::planner
