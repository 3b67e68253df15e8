#include "planner/binder/query.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"

namespace freshet::planner {
namespace {

void apply_options(Relation& view, std::span<const ast::Option> options) {
  check_distinct(options);
  for (const ast::Option& option : options) {
    const std::string& name = option.name.text;
    if (name == "on_error") {
      view.fail_on_error = choice_of(option, {"skip", "fail"}) == 1;
    } else if (name == "materialized") {
      if (!boolean_of(option))
        throw unsupported("materialized = false", "Every view is maintained.").at(option.name.position);
    } else if (name == "retention" || name == "state_ttl" || name == "history") {
      throw unsupported_option(option, "A view keeps its rows until it is dropped.");
    } else {
      throw unknown_option(option, "A view takes on_error.");
    }
  }
}

void name_columns(BoundQuery& query, std::span<const ast::Identifier> names) {
  if (names.size() > query.visible_columns()) {
    throw error_at(names[query.visible_columns()].position, sqlstate::kSyntaxError,
                   "CREATE VIEW specifies more column names than columns");
  }
  for (size_t i = 0; i < names.size(); ++i) {
    query.rows.schema[i].name = names[i].text;
    query.positions[i] = names[i].position;
  }
  check_column_names(query.rows.schema, query.positions);
}

Emit emit_of(ast::Emit emit) {
  return emit == ast::Emit::Final           ? Emit::Final
         : emit == ast::Emit::OnWindowClose ? Emit::OnWindowClose
                                            : Emit::Changes;
}

}  // namespace

planned::Create plan_action(Context& context, const ast::CreateView& syntax) {
  const RelationKind kind = syntax.materialized ? RelationKind::MaterializedView : RelationKind::View;
  if (const RelationPtr old = context.find_relation(syntax.name); syntax.or_replace && old && old->is_view()) {
    throw unsupported("replacing a view", "Drop it and create it again.").at(syntax.name.position);
  }
  planned::Create create{.tag = command("CREATE", kind)};
  std::optional<Relation> view = new_relation(context, kind, syntax.name, syntax.if_not_exists);
  if (!view) return create;
  apply_options(*view, syntax.options);

  context.lifetime = Lifetime::Maintained;
  BoundQuery query = bind_query(context, *syntax.query);
  name_columns(query, syntax.columns);
  view->visible_columns = static_cast<uint32_t>(query.visible_columns());
  view->order = std::move(query.sort.keys);
  try {
    view->query = optimize(std::move(query.rows), context.catalog, Lifetime::Maintained, emit_of(syntax.emit));
  } catch (Error& error) {
    if (error.code == sqlstate::kInvalidObjectDefinition) error.position = syntax.emit_position;
    throw;
  }
  view->columns = view->query->schema;
  const plan::Properties& properties = view->query->properties;
  if (!properties.append_only && !properties.keys.empty()) view->key = properties.keys[0];
  create.relations.push_back(std::move(*view));
  return create;
}

}  // namespace freshet::planner
