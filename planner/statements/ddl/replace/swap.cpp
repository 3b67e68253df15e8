#include "planner/statements/ddl/replace/swap.h"

#include <algorithm>

#include "planner/statements/ddl/definition_text.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/pin_columns.h"
#include "planner/statements/ddl/replace/dependents.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

/// All that needs the view, however indirectly, but for its replacement.
std::set<RelationId> dependents_of(const Context& context, const Relation& old, const Relation& next) {
  std::set<RelationId> all{old.id};
  add_dependents(context, all);
  all.erase(next.id);
  for (const RelationId used : next.uses) {
    if (!all.contains(used)) continue;
    throw Error(sqlstate::kInvalidObjectDefinition, fmt::format("{} would depend on itself", describe(old)))
        .with_detail(used == old.id
                         ? "Its new query reads it."
                         : fmt::format("Its new query uses {}, which depends on it.", describe(context, used)));
  }
  all.erase(old.id);
  return all;
}

/// The plan of a maintained view has the query of a named one built in.
void require_no_plans(const Context& context, const Relation& old, const std::set<RelationId>& dependents) {
  for (const RelationId id : dependents) {
    const RelationPtr dependent = context.catalog.find(id);
    if (dependent == nullptr || !dependent->query) continue;
    throw Error(
        sqlstate::kDependentObjectsStillExist,
        fmt::format("cannot replace {} because {} has its query built in", describe(old), describe(context, id)))
        .with_hint("Create the new query under another name, and replace the views that read this one.");
  }
}

/// An index goes on as the copy that was built with the new rows, if it is old enough to have one.
std::vector<Index> indexes_after(const Catalog& catalog, const Relation& old, const Relation& next) {
  std::vector<Index> built = next.indexes;
  std::vector<Index> indexes = old.indexes;
  RelationId unused = catalog.next_id();
  for (Index& index : indexes) {
    const auto copy = std::ranges::find(built, index.columns, &Index::columns);
    index.id = copy != built.end() ? copy->id : unused++;
    if (copy != built.end()) built.erase(copy);
  }
  return indexes;
}

/// The new query with all that the view has besides.
Relation merged(const Catalog& catalog, const Relation& old, const Relation& next) {
  Relation view = next;
  view.id = old.id;
  view.schema_name = old.schema_name;
  view.name = old.name;
  view.permissions = old.permissions;
  for (const RoleId payer : old.payers) {
    if (std::ranges::count(view.payers, payer) == 0) view.payers.push_back(payer);
  }
  view.comment = old.comment;
  view.column_comments = old.column_comments;
  view.indexes = indexes_after(catalog, old, next);
  view.build.reset();
  if (view.query) view.built_as = next.id;
  // Either may have been renamed since the statement.
  if (const Word written = created_name(view.definition).back(); written.name != old.name) {
    const Word name = created_name(old.definition).back();
    replace_word(view.definition, written, std::string_view(old.definition).substr(name.begin, name.end - name.begin));
  }
  return view;
}

}  // namespace

void require_old_columns(const Relation& old, const Relation& next) {
  const auto refusal = [](std::string message) { return Error(sqlstate::kInvalidTableDefinition, std::move(message)); };
  if (next.visible_columns < old.visible_columns) throw refusal("cannot drop columns from view");
  for (uint32_t i = 0; i < old.visible_columns; ++i) {
    const Field& before = old.columns[i];
    const Field& after = next.columns[i];
    if (before.name != after.name) {
      throw refusal(fmt::format(R"(cannot change name of view column "{}" to "{}")", before.name, after.name))
          .with_hint("New columns go at the end. ALTER VIEW ... RENAME COLUMN changes a name.");
    }
    if (before.type != after.type) {
      throw refusal(fmt::format(R"(cannot change data type of view column "{}" from {} to {})", before.name,
                                before.type.name(), after.type.name()));
    }
  }
}

Swap plan_swap(Context& context, const Relation& old, const Relation& next) {
  require_old_columns(old, next);
  const std::set<RelationId> dependents = dependents_of(context, old, next);
  Swap swap;
  if (next.query) {
    swap = fit_dependents(context, old, next, dependents);
    swap.change.dropped = {next.id};
  } else {
    require_no_plans(context, old, dependents);
  }
  if (next.visible_columns > old.visible_columns) {
    const auto added = std::span(next.columns).first(next.visible_columns).subspan(old.visible_columns);
    pin_columns(context, old, added, swap.change);
  }
  swap.change.relations.push_back(merged(context.catalog, old, next));
  return swap;
}

Swap plan_swap(const Catalog& catalog, const Relation& next) {
  const RelationPtr old = catalog.find(next.build->replaces.value());
  const SessionFacts session{.user = catalog.find_role(old->permissions.owner)->name};
  Context context{.catalog = catalog, .text = next.definition, .session = session};
  return plan_swap(context, *old, next);
}

}  // namespace freshet::planner
