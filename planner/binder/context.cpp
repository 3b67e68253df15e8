#include "planner/binder/context.h"

#include <algorithm>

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

void Context::note_access(const Relation& relation, planned::Access::Kind kind) {
  const planned::Access access{relation.id, kind};
  if (!definitions.is_in_view() && std::ranges::count(accesses, access) == 0) accesses.push_back(access);
}

std::span<const std::string> Context::schemas_for(const ast::QualifiedName& name) const {
  if (name.schema.empty()) return path.schemas();
  if (const auto schema = catalog.find_schema(name.schema)) {
    with_position(name.position, [&] { rights.require(Privilege::Usage, *schema); });
  }
  return {&name.schema, 1};
}

RelationPtr Context::find_relation(const ast::QualifiedName& name) const {
  if (definitions.is_expanding()) {
    for (const RelationId id : definitions.meanings_of(name)) {
      if (RelationPtr found = catalog.find(id)) return found;
    }
    return nullptr;
  }
  for (const std::string& schema : schemas_for(name)) {
    if (RelationPtr found = catalog.find(schema, name.name)) return found;
  }
  return nullptr;
}

RelationPtr Context::find_indexed(const ast::QualifiedName& name) const {
  for (const std::string& schema : schemas_for(name)) {
    if (RelationPtr found = catalog.find_indexed(schema, name.name)) return found;
    if (catalog.find(schema, name.name)) break;
  }
  return nullptr;
}

std::vector<SqlFunctionPtr> Context::find_functions(const ast::QualifiedName& name) const {
  std::vector<SqlFunctionPtr> found;
  if (definitions.is_expanding()) {
    for (const RelationId id : definitions.meanings_of(name)) {
      if (catalog.functions().contains(id)) found.push_back(catalog.functions().at(id));
    }
    return found;
  }
  for (const std::string& schema : schemas_for(name)) {
    for (SqlFunctionPtr& function : catalog.overloads(schema, name.name)) {
      const auto hides = [&](const SqlFunctionPtr& earlier) {
        return std::ranges::equal(earlier->parameters, function->parameters, {}, &Field::type, &Field::type);
      };
      if (std::ranges::none_of(found, hides)) found.push_back(std::move(function));
    }
  }
  return found;
}

RelationPtr Context::relation(const ast::QualifiedName& name) const {
  RelationPtr found = relation_or_sink(name);
  if (found->build && !found->sink) {
    throw error_at(name.position, sqlstate::kObjectNotInPrerequisiteState, "{} \"{}\" is still being built",
                   kind_name(found->kind), found->name)
        .with_hint("freshet.backfills tells how far it has come.");
  }
  if (!found->sink) return found;
  throw error_at(name.position, sqlstate::kWrongObjectType, "\"{}\" is a sink", found->name)
      .with_hint("It has no rows. freshet.sinks tells how it is doing.");
}

RelationPtr Context::relation_or_sink(const ast::QualifiedName& name) const {
  if (RelationPtr found = find_relation(name)) return found;
  NearestName nearest(name.name);
  for (const auto& [_, candidate] : catalog.relations()) {
    if (!rights.may_see(*candidate)) continue;
    const bool is_on_path = std::ranges::count(path.schemas(), candidate->schema_name) > 0;
    nearest.consider(candidate->name, is_on_path ? std::string_view() : candidate->schema_name);
  }
  throw error_at(name.position, sqlstate::kUndefinedTable, "relation \"{}\" does not exist", full_name(name))
      .with_hint(nearest.hint("the relation"));
}

}  // namespace freshet::planner
