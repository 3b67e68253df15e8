#include "planner/binder/from.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/binder/common_tables.h"
#include "planner/binder/enclosure.h"
#include "planner/binder/function_table.h"
#include "planner/binder/joins.h"
#include "planner/binder/query.h"
#include "planner/binder/windows.h"
#include "planner/patterns/match_recognize.h"

namespace freshet::planner {
namespace {

Source computed_source(Node rows, std::string name, std::vector<planned::ColumnOrigin> origins = {}) {
  Scope scope = Scope::of(std::move(name), rows.schema, rows.schema.size());
  scope.origins = std::move(origins);
  return {std::move(rows), std::move(scope)};
}

void apply_alias(Scope& scope, const ast::Alias& alias) {
  // The alias of a join hides the names inside it.
  if (scope.ranges.size() > 1) scope.ranges = {{.columns = scope.expand({}, alias.name.position)}};
  Range& range = scope.ranges[0];
  if (alias.columns.size() > range.columns.size()) {
    throw error_at(alias.name.position, sqlstate::kInvalidColumnReference,
                   "table \"{}\" has {} columns available but {} columns specified", alias.name.text,
                   range.columns.size(), alias.columns.size());
  }
  range.name = alias.name.text;
  range.schema.clear();
  for (size_t i = 0; i < alias.columns.size(); ++i) scope.row[range.columns[i]].name = alias.columns[i].text;
}

/// Both methods choose each row by itself, which is a valid result of SYSTEM too.
Expr bind_sample(Context& context, const ast::TableSample& sample) {
  const ast::Identifier& method = sample.method;
  if (method.text != "bernoulli" && method.text != "system") {
    throw error_at(method.position, sqlstate::kUndefinedObject, "tablesample method {} does not exist", method.text);
  }
  if (context.lifetime == Lifetime::Maintained) {
    throw unsupported("TABLESAMPLE in a view", "Use it in the SELECT that reads the view.").at(method.position);
  }
  const Scope no_columns;
  Typed percent = ExpressionBinder(context, no_columns, {.name = "TABLESAMPLE"}).bind(sample.percent);
  Expr fraction =
      call("$sample_fraction", {coerce_argument(context, std::move(percent), TypeId::Float32, "TABLESAMPLE")});
  return call("<", list_of(call("random", {}), std::move(fraction)));
}

/// Binds one FROM clause. The right side of each join is bound as a subquery of the left side, in case it has a LATERAL
/// part that reads it.
class FromBinder {
 public:
  explicit FromBinder(Context& context) : context_(context) {}

  Source bind(const ast::FromItem& item) {
    Source source = std::visit([&](const auto& node) { return bind_node(node, item); }, item.node);
    if (item.alias) apply_alias(source.scope, *item.alias);
    return source;
  }

  Source join_with(Source left, const ast::FromItem& item, const ast::Join& syntax, size_t position) {
    std::vector<Expr> arguments;
    const auto* table = std::get_if<ast::TableRef>(&item.node);
    joined_table_ = table;
    Source right = bind_beside(left.scope, item, arguments);
    if (std::ranges::none_of(arguments, reads_columns)) {
      replace_outer_values(right.rows, [&](const Expr& value) { return arguments[value.index]; });
      arguments.clear();
    }
    return bind_join(context_, syntax, std::move(left), std::move(right), std::move(arguments), position,
                     table != nullptr ? table->as_of.get() : nullptr);
  }

 private:
  Source bind_beside(const Scope& left, const ast::FromItem& item, std::vector<Expr>& arguments) {
    ExpressionBinder binder(context_, left, {.name = "FROM clause of their own query level"});
    Enclosure enclosure(binder);
    enclosure.hidden = true;
    left_sides_.push_back(&enclosure);
    Source right = bind(item);
    left_sides_.pop_back();
    arguments = enclosure.take_arguments();
    return right;
  }

  template <class BindRows>
  std::invoke_result_t<BindRows> laterally(const BindRows& bind_rows) {
    for (Enclosure* side : left_sides_) side->hidden = false;
    auto rows = bind_rows();
    for (Enclosure* side : left_sides_) side->hidden = true;
    return rows;
  }

  Source bind_node(const ast::TableRef& table, const ast::FromItem& item) {
    const size_t position = item.position;
    if (table.as_of && &table != joined_table_) {
      throw unsupported("FOR SYSTEM_TIME AS OF anywhere but on the right of a join",
                        "Leave it out to read the current rows.")
          .at(position);
    }
    Source source = read(table, position);
    if (!table.sample) return source;
    if (!source.scope.ranges[0].relation) {
      throw unsupported("TABLESAMPLE of a common table or of a view with materialized = false", "Filter on random().")
          .at(position);
    }
    source.rows = filter(std::move(source.rows), bind_sample(context_, *table.sample));
    return source;
  }

  Source read(const ast::TableRef& table, size_t position) {
    if (std::optional<Node> rows = CommonTables::read(context_, table.name)) {
      return computed_source(std::move(*rows), table.name.name);
    }
    const RelationPtr relation = context_.relation(table.name);
    if (relation->kind == RelationKind::System && context_.lifetime == Lifetime::Maintained) {
      throw unsupported("a system relation in a view", "Read it with a plain SELECT.").at(position);
    }
    context_.definitions.note_use(table.name, relation->id);
    context_.note_access(*relation, planned::Access::Kind::Select);
    const std::string& name = relation->name;
    Source source = relation->kind == RelationKind::NamedQuery
                        ? computed_source(bind_named_query(context_, *relation, position), name, origins_of(*relation))
                        : relation_source(relation, name);
    source.scope.ranges[0].schema = relation->schema_name;
    source.scope.ranges[0].columns.resize(context_.definitions.columns_seen(*relation));
    return source;
  }

  Source bind_node(const ast::DerivedTable& table, const ast::FromItem& item) {
    const Records records = records_under(item.alias ? &*item.alias : nullptr);
    const auto bind_rows = [&] { return bind_query(context_, *table.query, {}, records); };
    BoundQuery query = table.lateral ? laterally(bind_rows) : bind_rows();
    std::vector<planned::ColumnOrigin> origins = std::move(query.origins);
    return computed_source(std::move(query).finish(context_), "", std::move(origins));
  }

  Source bind_node(const ast::WindowTable& table, const ast::FromItem& item) {
    Source input = bind(*table.input);
    std::string name = input.scope.ranges[0].name;
    return computed_source(bind_window_table(context_, std::move(input), table, item.position), std::move(name));
  }

  Source bind_node(const ast::PatternTable& table, const ast::FromItem& item) {
    context_.count_sources(1, item.position);
    return computed_source(bind_match_recognize(context_, bind(*table.input), *table.clause, item.position), "");
  }

  Source bind_node(const ast::FunctionTable& table, const ast::FromItem& item) {
    const std::string name = item.alias ? item.alias->name.text : column_name(table.call);
    Source source = computed_source(laterally([&] { return bind_function_table(context_, table, name); }), name);
    source.scope.ranges[0].is_value = source.scope.row.size() == 1;
    return source;
  }

  Source bind_node(const ast::Join& join, const ast::FromItem& item) {
    context_.count_sources(1, item.position);
    return join_with(bind(*join.left), *join.right, join, item.position);
  }

  Context& context_;
  std::vector<Enclosure*> left_sides_;
  const ast::TableRef* joined_table_ = nullptr;  // The right side of the join at hand, if that is a table.
};

}  // namespace

Source bind_from(Context& context, std::span<const ast::FromItem> items) {
  if (items.empty()) return {.rows = unit_row()};
  return bind_from(context, FromBinder(context).bind(items[0]), items.subspan(1));
}

Source bind_from(Context& context, Source first, std::span<const ast::FromItem> items) {
  for (const ast::FromItem& item : items) {
    context.count_sources(1, item.position);
    first = FromBinder(context).join_with(std::move(first), item, {.kind = ast::Join::Kind::Cross}, item.position);
  }
  return first;
}

Source relation_source(const RelationPtr& relation, std::string name) {
  Source source{scan(*relation), Scope::of(std::move(name), relation->columns, relation->visible_columns, relation)};
  if (relation->kind == RelationKind::System) {
    source.scope.ranges[0].unlisted =
        positions_from(relation->visible_columns, relation->columns.size() - relation->visible_columns);
  }
  return source;
}

void bind_where(Context& context, Source& source, const ast::ExprPtr& condition) {
  if (!condition) return;
  ExpressionBinder binder(context, source.scope, {.name = "WHERE", .lifts_literals = true});
  source.rows = filter(std::move(source.rows), binder.bind_condition(*condition, "WHERE"));
}

}  // namespace freshet::planner
