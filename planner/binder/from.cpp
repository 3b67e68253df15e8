#include "planner/binder/from.h"

#include "planner/binder/query.h"
#include "planner/binder/windows.h"

namespace freshet::planner {
namespace {

Source bind_item(Context& context, const ast::FromItem& item);

Error no_joins(size_t position) {
  return unsupported("a join", "A query reads one relation or subquery.").at(position);
}

Source computed_source(Node rows, std::string name) {
  Scope scope = Scope::of(std::move(name), rows.schema, rows.schema.size());
  return {std::move(rows), std::move(scope)};
}

struct ItemBinder {
  Context& context;
  size_t position;

  Source operator()(const ast::TableRef& table) const {
    if (table.as_of) throw unsupported("FOR SYSTEM_TIME AS OF", "Leave it out to read the current rows.").at(position);
    const RelationPtr relation = context.relation(table.name);
    if (relation->kind == RelationKind::System && context.lifetime == Lifetime::Maintained) {
      throw unsupported("a system relation in a view", "Read it with a plain SELECT.").at(position);
    }
    if (relation->kind == RelationKind::NamedQuery) {
      return computed_source(bind_named_query(context, *relation, position), relation->name);
    }
    context.definitions.note_use(relation->id);
    return relation_source(relation, relation->name);
  }

  Source operator()(const ast::DerivedTable& table) const {
    if (table.lateral)
      throw unsupported("LATERAL", "Leave it out: there is no other FROM item to refer to.").at(position);
    return computed_source(bind_query(context, *table.query).finish(context), "");
  }

  Source operator()(const ast::WindowTable& table) const {
    Source input = bind_item(context, *table.input);
    std::string name = input.scope.ranges[0].name;
    return computed_source(bind_window_table(context, std::move(input), table, position), std::move(name));
  }

  Source operator()(const ast::FunctionTable&) const {
    throw unsupported("a function in FROM", "FROM takes a relation, a subquery, VALUES or TUMBLE.").at(position);
  }

  Source operator()(const ast::Join&) const { throw no_joins(position); }
};

void apply_alias(Scope& scope, const ast::Alias& alias) {
  Range& range = scope.ranges[0];
  if (alias.columns.size() > range.columns.size()) {
    throw error_at(alias.name.position, sqlstate::kInvalidColumnReference,
                   "table \"{}\" has {} columns available but {} columns specified", alias.name.text,
                   range.columns.size(), alias.columns.size());
  }
  range.name = alias.name.text;
  for (size_t i = 0; i < alias.columns.size(); ++i) scope.row[range.columns[i]].name = alias.columns[i].text;
}

Source bind_item(Context& context, const ast::FromItem& item) {
  Source source = std::visit(ItemBinder{context, item.position}, item.node);
  if (item.alias) apply_alias(source.scope, *item.alias);
  return source;
}

}  // namespace

Source bind_from(Context& context, std::span<const ast::FromItem> items) {
  if (items.empty()) return {.rows = values(std::vector<std::vector<Expr>>(1), {})};
  if (items.size() > 1) throw no_joins(items[1].position);
  return bind_item(context, items[0]);
}

Source relation_source(const RelationPtr& relation, std::string name) {
  return {scan(*relation), Scope::of(std::move(name), relation->columns, relation->visible_columns, relation)};
}

void bind_where(Context& context, Source& source, const ast::ExprPtr& condition) {
  if (!condition) return;
  ExpressionBinder binder(context, source.scope, {.name = "WHERE", .lifts_literals = true});
  source.rows = filter(std::move(source.rows), binder.bind_condition(*condition, "WHERE"));
}

}  // namespace freshet::planner
