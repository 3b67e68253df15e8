#include "planner/statements/ddl/dependencies.h"

#include <algorithm>
#include <map>

#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

constexpr size_t kMaxListed = 100;

bool is_hidden(const Catalog& catalog, RelationId id) {
  const RelationPtr relation = catalog.find(id);
  return relation != nullptr && relation->versions_of;
}

/// From each object to those that need it directly.
std::multimap<RelationId, RelationId> users_of_objects(const Catalog& catalog) {
  std::multimap<RelationId, RelationId> users;
  const auto add = [&](RelationId user, const std::vector<RelationId>& used) {
    for (const RelationId id : used) users.emplace(id, user);
  };
  for (const auto& [id, relation] : catalog.relations()) {
    add(id, relation->uses);
    if (relation->query) add(id, plan::scanned_relations(*relation->query));
    if (relation->late_rows_of) add(id, {*relation->late_rows_of});
    if (relation->versions_of) add(id, {*relation->versions_of});
    if (relation->build && relation->build->replaces) add(id, {*relation->build->replaces});
  }
  for (const auto& [id, function] : catalog.functions()) add(id, function->uses);
  return users;
}

std::vector<Dependency> add_contents(const Catalog& catalog, const std::set<std::string>& schemas,
                                     std::set<RelationId>& objects) {
  std::vector<Dependency> added;
  const auto add_from = [&](const auto& all) {
    for (const auto& [id, object] : all) {
      if (!schemas.contains(object->schema_name) || is_hidden(catalog, id)) continue;
      objects.insert(id);
      added.push_back({id, "schema " + object->schema_name});
    }
  };
  add_from(catalog.relations());
  add_from(catalog.functions());
  return added;
}

Error still_needed(const Context& context, const std::vector<std::string>& named,
                   std::span<const Dependency> dependencies) {
  std::vector<std::string> reasons;
  for (const Dependency& dependency : dependencies) {
    reasons.push_back(fmt::format("{} depends on {}", describe(context, dependency.dependent), dependency.needed));
  }
  const std::string message = named.size() == 1
                                  ? fmt::format("cannot drop {} because other objects depend on it", named[0])
                                  : "cannot drop desired object(s) because other objects depend on them";
  return Error(sqlstate::kDependentObjectsStillExist, message)
      .with_detail(list_objects(reasons))
      .with_hint("Use DROP ... CASCADE to drop the dependent objects too.");
}

/// A function that a column or a CHECK calls must not take the rows with it.
void protect_rows(const Context& context, std::span<const Dependency> dependencies) {
  for (const Dependency& dependency : dependencies) {
    const RelationPtr relation = context.catalog.find(dependency.dependent);
    if (relation == nullptr || (relation->kind != RelationKind::Table && relation->kind != RelationKind::Stream))
      continue;
    throw Error(sqlstate::kDependentObjectsStillExist, fmt::format("cannot drop {} because {} requires it",
                                                                   dependency.needed, describe(context, relation->id)))
        .with_detail("A default, a generated column or a CHECK calls it.")
        .with_hint(fmt::format("Drop {} first.", describe(context, relation->id)));
  }
}

}  // namespace

void mention(std::string& names, std::string_view name) { names.append(names.empty() ? "" : ", ").append(name); }

std::string list_objects(std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines.first(std::min(lines.size(), kMaxListed))) {
    text += (text.empty() ? "" : "\n") + line;
  }
  if (lines.size() > kMaxListed) text += fmt::format("\nand {} other objects", lines.size() - kMaxListed);
  return text;
}

std::string describe(const Context& context, RelationId id) {
  constexpr const char* kUnseen = "another role's object";
  if (const RelationPtr relation = context.catalog.find(id))
    return context.rights.may_see(*relation) ? describe(*relation) : kUnseen;
  const SqlFunction& function = *context.catalog.functions().at(id);
  if (!context.rights.may_see(function)) return kUnseen;
  return "function " + (function.schema_name == kPublicSchema ? "" : function.schema_name + ".") + function.signature();
}

std::vector<Dependency> add_dependents(const Context& context, std::set<RelationId>& objects) {
  const Catalog& catalog = context.catalog;
  const std::multimap<RelationId, RelationId> users = users_of_objects(catalog);
  std::vector<Dependency> added;
  std::vector<RelationId> queue(objects.begin(), objects.end());
  for (size_t next = 0; next < queue.size(); ++next) {
    for (auto [use, end] = users.equal_range(queue[next]); use != end; ++use) {
      if (!objects.insert(use->second).second) continue;
      queue.push_back(use->second);
      const RelationPtr relation = catalog.find(use->second);
      if (relation != nullptr && relation->build && relation->build->replaces == use->first) continue;
      if (relation == nullptr || !(relation->late_rows_of || relation->versions_of))
        added.push_back({use->second, describe(context, use->first)});
    }
  }
  return added;
}

planned::ChangeCatalog plan_drop(Context& context, std::string tag, std::set<RelationId> objects,
                                 const std::set<std::string>& schemas, bool cascade) {
  const Catalog& catalog = context.catalog;
  std::vector<std::string> named;
  for (const RelationId id : objects) named.push_back(describe(context, id));
  for (const std::string& schema : schemas) named.push_back("schema " + schema);

  std::vector<Dependency> dependencies = add_contents(catalog, schemas, objects);
  const std::vector<Dependency> further = add_dependents(context, objects);
  protect_rows(context, further);
  dependencies.insert(dependencies.end(), further.begin(), further.end());
  if (!dependencies.empty() && !cascade) throw still_needed(context, named, dependencies);
  for (const Dependency& dependency : dependencies) {
    context.notices.push_back({.message = "drop cascades to " + describe(context, dependency.dependent)});
  }

  planned::ChangeCatalog drop{.tag = std::move(tag), .change = {.dropped = {objects.rbegin(), objects.rend()}}};
  for (const std::string& schema : schemas) mention(drop.names, schema);
  for (const RelationId id : drop.change.dropped) {
    if (is_hidden(catalog, id)) continue;
    mention(drop.names, catalog.find(id) ? catalog.find(id)->name : catalog.functions().at(id)->name);
  }
  for (const std::string& schema : schemas) drop.change.dropped.push_back(catalog.find_schema(schema)->id);
  return drop;
}

}  // namespace freshet::planner
