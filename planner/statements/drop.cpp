#include <algorithm>
#include <set>

#include "planner/statements/relations.h"
#include "planner/statements/statements.h"

namespace freshet::planner {
namespace {

std::set<RelationId> find_named(Context& context, const ast::Drop& syntax, RelationKind kind) {
  std::set<RelationId> named;
  for (const ast::QualifiedName& name : syntax.names) {
    if (const RelationPtr relation = context.find_relation(name)) {
      check_kind(*relation, kind, "DROP", name.position);
      named.insert(relation->id);
      continue;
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

struct Dependency {
  RelationPtr view;
  RelationPtr input;
};

/// Adds side outputs and dependent views to `doomed`, and gives the views.
std::vector<Dependency> add_dependents(const Catalog& catalog, std::set<RelationId>& doomed) {
  std::vector<Dependency> added;
  // One pass is enough, since everything comes after what it depends on.
  for (const auto& [id, relation] : catalog.relations()) {
    if (relation->late_rows_of && doomed.contains(*relation->late_rows_of)) doomed.insert(id);
    if (!relation->query) continue;
    for (const RelationId input : plan::scanned_relations(*relation->query)) {
      if (doomed.contains(input) && doomed.insert(id).second) added.push_back({relation, catalog.find(input)});
    }
  }
  return added;
}

Error still_needed(const Catalog& catalog, const std::set<RelationId>& named,
                   std::span<const Dependency> dependencies) {
  constexpr size_t kMaxListed = 100;
  std::string detail;
  for (const Dependency& dependency : dependencies.first(std::min(dependencies.size(), kMaxListed))) {
    detail += fmt::format("{}{} depends on {}", detail.empty() ? "" : "\n", describe(*dependency.view),
                          describe(*dependency.input));
  }
  if (dependencies.size() > kMaxListed)
    detail += fmt::format("\nand {} other objects", dependencies.size() - kMaxListed);
  const std::string message = named.size() == 1 ? fmt::format("cannot drop {} because other objects depend on it",
                                                              describe(*catalog.find(*named.begin())))
                                                : "cannot drop desired object(s) because other objects depend on them";
  return Error(sqlstate::kDependentObjectsStillExist, message)
      .with_detail(std::move(detail))
      .with_hint("Use DROP ... CASCADE to drop the dependent objects too.");
}

}  // namespace

planned::Drop plan_action(Context& context, const ast::Drop& syntax) {
  const RelationKind kind = relation_kind(syntax.kind, syntax.names[0].position);
  const std::set<RelationId> named = find_named(context, syntax, kind);
  refuse_lone_side_outputs(context.catalog, named);

  std::set<RelationId> doomed = named;
  const std::vector<Dependency> dependencies = add_dependents(context.catalog, doomed);
  if (!dependencies.empty() && !syntax.cascade) throw still_needed(context.catalog, named, dependencies);
  for (const Dependency& dependency : dependencies) {
    context.notices.push_back({.message = "drop cascades to " + describe(*dependency.view)});
  }
  return {command("DROP", kind), {doomed.rbegin(), doomed.rend()}};
}

}  // namespace freshet::planner
