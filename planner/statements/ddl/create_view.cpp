#include "planner/binder/query.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"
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
    } else if (name == "retention" || name == "state_ttl" || name == "history") {
      throw unsupported_option(option, "A view keeps its rows until it is dropped.");
    } else {
      throw unknown_option(option, "A view takes on_error and materialized.");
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

void define_maintained(Context& context, const ast::CreateView& syntax, Relation& view) {
  context.lifetime = Lifetime::Maintained;
  BoundQuery query = bind_query(context, *syntax.query);
  name_columns(query, syntax.columns, "CREATE VIEW");
  view.visible_columns = static_cast<uint32_t>(query.visible_columns());
  view.order = std::move(query.sort.keys);
  Node rows = unnest(context, std::move(query.rows));
  try {
    view.query = optimize(std::move(rows), context.catalog, Lifetime::Maintained, emit_of(syntax.emit));
  } catch (Error& error) {
    if (error.code == sqlstate::kInvalidObjectDefinition) error.position = syntax.emit_position;
    throw;
  }
  view.columns = view.query->schema;
  const plan::Properties& properties = view.query->properties;
  if (!properties.append_only && !properties.keys.empty()) view.key = properties.keys[0];
}

}  // namespace

planned::Create plan_action(Context& context, const ast::CreateView& syntax) {
  const RelationKind kind = syntax.materialized ? RelationKind::MaterializedView : RelationKind::View;
  if (const RelationPtr old = context.find_relation(syntax.name);
      syntax.or_replace && old && (old->is_view() || old->kind == RelationKind::NamedQuery)) {
    throw unsupported("replacing a view", "Drop it and create it again.").at(syntax.name.position);
  }
  planned::Create create{.tag = command("CREATE", kind)};
  std::optional<Relation> view = new_relation(context, kind, syntax.name, syntax.if_not_exists);
  if (!view) return create;
  apply_options(*view, syntax.options);

  if (view->kind == RelationKind::NamedQuery) {
    define_named_query(context, syntax, *view);
  } else {
    define_maintained(context, syntax, *view);
  }
  view->uses = context.definitions.uses();
  create.name = view->name;
  create.relations.push_back(std::move(*view));
  return create;
}

}  // namespace freshet::planner
