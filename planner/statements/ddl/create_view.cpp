#include "planner/statements/ddl/create_view.h"

#include <algorithm>

#include "plan/timing.h"
#include "planner/binder/query.h"
#include "planner/explain/growth.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/replace/replacement.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"
#include "planner/subqueries/unnest.h"

namespace freshet::planner {
namespace {

void apply_options(Relation& view, std::span<const ast::Option> options) {
  check_distinct(options);
  for (const ast::Option& option : options) {
    const std::string& name = option.name.text;
    if (name == "on_error") {
      view.fail_on_error = choice_of(option, {"skip", "fail"}) == 1;
    } else if (name == "materialized") {
      if (!boolean_of(option)) view.kind = RelationKind::NamedQuery;
    } else if (name == "retention") {
      view.row_retention = duration_of(option);
    } else if (name == "state_ttl") {
      view.state_ttl = positive_duration_of(option);
    } else if (name == "history") {
      view.build->needs_history = choice_of(option, {"partial", "complete"}) == 1;
    } else if (name == "backfill_rate") {
      view.build->rows_per_second = count_of(option);
    } else if (name != "match_max_attempts" && name != "match_max_rows") {
      throw unknown_option(option,
                           "A view takes on_error, materialized, retention, state_ttl, history, backfill_rate, "
                           "match_max_attempts and match_max_rows.");
    }
  }
}

/// False if the plan has no pattern.
bool set_match_limit(Node& node, int64_t plan::Match::* limit, int64_t value) {
  auto* match = std::get_if<plan::Match>(&node.op);
  if (match != nullptr) match->*limit = value;
  bool found = match != nullptr;
  for (Node& input : node.inputs) found |= set_match_limit(input, limit, value);
  return found;
}

bool rows_become_final(const Node& query) {
  return query.properties.append_only ||
         std::ranges::any_of(query.properties.frontiers,
                             [&](const plan::Frontier& frontier) { return !query.schema[frontier.column].nullable; });
}

void apply_plan_options(Node& query, std::span<const ast::Option> options) {
  for (const ast::Option& option : options) {
    const std::string& name = option.name.text;
    if (name == "retention" && !rows_become_final(query)) {
      throw error_at(option.name.position, sqlstate::kInvalidObjectDefinition,
                     "option \"retention\" needs a view whose rows become final")
          .with_detail("Any row of this view can still change, however far the watermarks move.")
          .with_hint("Group by a window and select its start or end, or forget idle keys with state_ttl.");
    }
    if (!name.starts_with("match_")) continue;
    const auto limit = name == "match_max_rows" ? &plan::Match::max_rows : &plan::Match::max_attempts;
    if (!set_match_limit(query, limit, count_of(option))) {
      throw error_at(option.name.position, sqlstate::kInvalidParameterValue,
                     "option \"{}\" needs a MATCH_RECOGNIZE clause", name);
    }
  }
}

/// Such a view is bound here only to check it, and to learn its columns.
void define_named_query(Context& context, const ast::CreateView& syntax, Relation& view) {
  if (syntax.materialized || syntax.emit != ast::Emit::Changes || syntax.options.size() > 1) {
    throw error_at(syntax.name.position, sqlstate::kInvalidObjectDefinition,
                   "a view with materialized = false takes no MATERIALIZED, EMIT or other option")
        .with_hint("It only names a query. Give those to a view that reads it.");
  }
  BoundQuery query = bind_query(context, *syntax.query);
  name_columns(query, syntax.columns, "CREATE VIEW");
  view.visible_columns = static_cast<uint32_t>(query.visible_columns());
  view.columns.assign(query.rows.schema.begin(), query.rows.schema.begin() + view.visible_columns);
}

Emit emit_of(ast::Emit emit) {
  return emit == ast::Emit::Final           ? Emit::Final
         : emit == ast::Emit::OnWindowClose ? Emit::OnWindowClose
                                            : Emit::Changes;
}

/// That a condition happens to keep NULLs out is not passed on, or readers would rely on it and no replacement could
/// loosen the condition. Keys and times are worth that.
Schema promised_columns(const Node& query, const Schema& declared) {
  Schema columns = query.schema;
  for (uint32_t i = 0; i < declared.size(); ++i) {
    const auto has_column = [&](const std::vector<uint32_t>& key) { return std::ranges::count(key, i) > 0; };
    if (plan::find_frontier(query, i) != nullptr || std::ranges::any_of(query.properties.keys, has_column)) continue;
    columns[i].nullable |= declared[i].nullable;
  }
  return columns;
}

}  // namespace

void define_maintained(Context& context, const ast::CreateView& syntax, Relation& view) {
  context.lifetime = Lifetime::Maintained;
  BoundQuery query = bind_query(context, *syntax.query);
  name_columns(query, syntax.columns, "CREATE VIEW");
  view.visible_columns = static_cast<uint32_t>(query.visible_columns());
  view.order = std::move(query.sort.keys);
  const Schema declared = query.rows.schema;
  Node rows = unnest(context, std::move(query.rows));
  try {
    const RelationId id = view.build && view.build->replaces ? *view.build->replaces : view.id;
    ViewPlan plan =
        optimize_view(std::move(rows), context.catalog, {emit_of(syntax.emit), view.state_ttl.has_value(), id});
    view.query = std::move(plan.rows);
    view.arrival = plan.arrival;
  } catch (Error& error) {
    if (error.code == sqlstate::kInvalidObjectDefinition) error.position = syntax.emit_position;
    throw;
  }
  apply_plan_options(*view.query, syntax.options);
  for (Growth& growth : unbounded_state(*view.query, context.catalog, view.state_ttl.has_value())) {
    context.notices.push_back({.message = std::move(growth.message), .hint = std::move(growth.hint)});
  }
  view.columns = promised_columns(*view.query, declared);
  const plan::Properties& properties = view.query->properties;
  if (!properties.append_only && !properties.keys.empty()) view.key = properties.keys[0];
}

planned::ChangeCatalog plan_action(Context& context, const ast::CreateView& syntax) {
  const RelationKind kind = syntax.materialized ? RelationKind::MaterializedView : RelationKind::View;
  planned::ChangeCatalog create{.tag = command("CREATE", kind), .names = syntax.name.name};
  const RelationPtr old = syntax.or_replace ? view_to_replace(context, syntax) : nullptr;
  std::optional<Relation> view = old != nullptr ? new_replacement(context, *old, kind)
                                                : new_relation(context, kind, syntax.name, syntax.if_not_exists);
  if (!view) return create;
  view->build = old != nullptr ? Build{.replaces = old->id, .needs_history = true} : Build{};
  apply_options(*view, syntax.options);

  if (view->kind == RelationKind::NamedQuery) {
    view->build.reset();
    define_named_query(context, syntax, *view);
  } else {
    define_maintained(context, syntax, *view);
  }
  view->uses = context.definitions.uses();
  view->bound_names = context.definitions.bound_names();
  if (old == nullptr) {
    // Unless an option asks for more, the engine decides whether it is ever in the catalog unbuilt.
    if (view->build && !view->build->needs_history && !view->build->rows_per_second) view->build.reset();
    create.change.relations.push_back(std::move(*view));
  } else {
    with_position(syntax.name.position, [&] { create.change = plan_replacement(context, *old, std::move(*view)); });
  }
  return create;
}

}  // namespace freshet::planner
