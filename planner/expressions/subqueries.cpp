#include <algorithm>
#include <map>

#include "planner/algebra/shapes.h"
#include "planner/binder/enclosure.h"
#include "planner/binder/full_names.h"
#include "planner/binder/query.h"
#include "planner/expressions/calls.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

using Kind = ast::Subquery::Kind;

struct Inner {
  BoundQuery query;
  std::vector<Expr> arguments;
};

Inner bind_inner(ExpressionBinder& binder, const ast::Subquery& node) {
  Context& context = binder.context();
  const Override lifting(context.literals.paused, context.literals.paused || !binder.clause().lifts_literals);
  Enclosure enclosure(binder);
  BoundQuery query = bind_query(context, *node.query);
  return {std::move(query), enclosure.take_arguments()};
}

Error not_one_column(size_t position) {
  return error_at(position, sqlstate::kSyntaxError, "subquery must return only one column");
}

Expr scalar_subquery(Context& context, Node rows, std::vector<Expr> arguments) {
  const Type type = rows.schema.empty() ? Type() : rows.schema[0].type;
  Expr value = add_subquery(context, {Subquery::Kind::Scalar, std::move(rows)}, std::move(arguments), type);
  value.value = integer(0).value;
  return value;
}

Expr array_subquery(Context& context, Inner inner, size_t position) {
  if (inner.query.visible_columns() != 1) throw not_one_column(position);
  plan::Sort& sort = inner.query.sort;
  Node rows = limit_rows(std::move(inner.query.rows), {}, sort, false);
  std::vector<Typed> element = {{column_of(rows.schema, 0), position}};
  if (is_array(element[0].type())) throw unsupported("an array of arrays", "Use jsonb_agg.").at(position);
  const Collector* collector = choose_overload(find_collectors("array_agg"), "array_agg", element, position);
  rows = aggregate(
      std::move(rows), 0,
      {{.kind = plan::AggregateCall::Kind::Collect, .collector = {collector}, .collected = {0}, .order = sort.keys}});
  Expr empty = coerce(context, {Expr::constant(Value::text("{}", TypeId::Unknown))}, collector->result);
  return coalesce(scalar_subquery(context, std::move(rows), std::move(inner.arguments)), std::move(empty));
}

/// The operator that is false where `name` is true. Empty if there is none.
std::string_view opposite_of(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kOpposites = {
      {"=", "<>"}, {"<>", "="}, {"<", ">="}, {">=", "<"}, {">", "<="}, {"<=", ">"}, {"!~~", "~~"}, {"!~~*", "~~*"}};
  const auto found = kOpposites.find(name);
  return found == kOpposites.end() ? "" : found->second;
}

/// `x op ALL (query)` is `NOT x opposite ANY (query)`.
Expr bind_quantified(ExpressionBinder& binder, const ast::Subquery& node, const ast::Expr& syntax) {
  Context& context = binder.context();
  const ast::Expr& subject = syntax.operands[0];
  std::vector<Typed> left =
      subject.as<ast::Row>() != nullptr ? binder.bind_row(subject) : list_of(binder.bind(subject));
  Inner inner = bind_inner(binder, node);
  Node rows = std::move(inner.query).finish(context);
  if (rows.schema.size() != left.size()) {
    throw error_at(syntax.position, sqlstate::kSyntaxError, "subquery has too {} columns",
                   rows.schema.size() > left.size() ? "many" : "few");
  }
  std::string_view name = node.operator_name;
  bool negates_test = node.kind == Kind::All;
  if (name.starts_with("!~~") || (negates_test && !opposite_of(name).empty())) {
    name = opposite_of(name);
    negates_test = !negates_test;
  }

  // Each side is converted on its own, so that the test compares bare values.
  std::vector<Expr> columns;
  std::vector<Typed> right;
  for (size_t i = 0; i < left.size(); ++i) {
    const std::string_view written = node.operator_name.starts_with("!~~") ? name : node.operator_name;
    Expr pair = binder.apply_operator(written, std::move(left[i]), {column_of(rows.schema, i)}, syntax.position);
    if (pair.type.id != TypeId::Bool) {
      throw error_at(syntax.position, sqlstate::kDatatypeMismatch,
                     "row comparison operator must yield type boolean, not type {}", pair.type.name());
    }
    left[i] = {outer_value(inner.arguments.size(), pair.arguments[0]), syntax.position};
    right.push_back({Expr::column(static_cast<uint32_t>(i), {.type = pair.arguments[1].type}), syntax.position});
    inner.arguments.push_back(std::move(pair.arguments[0]));
    columns.push_back(std::move(pair.arguments[1]));
  }
  Expr test = binder.compare_rows(name, std::move(left), std::move(right), syntax.position);
  Subquery subquery{Subquery::Kind::Any, project(std::move(rows), std::move(columns)),
                    negates_test ? "" : std::string(name), negates_test ? negate(std::move(test)) : std::move(test)};
  Expr any = add_subquery(context, std::move(subquery), std::move(inner.arguments), TypeId::Bool);
  return node.kind == Kind::All ? negate(std::move(any)) : std::move(any);
}

/// What the arguments of an aggregate name, outside their subqueries.
struct Reach {
  std::optional<size_t> nearest;  ///< The distance to the nearest query that has one of the columns.
  std::vector<const ast::Expr*> subqueries;

  void add(const ExpressionBinder& binder, const ast::Expr& syntax) {
    if (const auto* column = syntax.as<ast::ColumnRef>()) {
      const size_t distance = binder.distance_to(*column);
      nearest = std::min(nearest.value_or(distance), distance);
    }
    if (syntax.as<ast::Subquery>() != nullptr) subqueries.push_back(&syntax);
    for (const ast::Expr& operand : syntax.operands) add(binder, operand);
    if (const auto* function = syntax.as<ast::Call>()) {
      for (const ast::SortKey& key : function->order_by) add(binder, key.expr);
      if (function->filter) add(binder, *function->filter);
    }
  }
};

/// Only binding shows which queries the subqueries in an aggregate read.
void check_aggregate_is_local(const ExpressionBinder& binder, const Reach& reach, size_t position) {
  bool reads_outside = reach.nearest.has_value();
  for (const ast::Expr* syntax : reach.subqueries) {
    binder.context().count_sources(1, position);
    const auto& node = *syntax->as<ast::Subquery>();
    ExpressionBinder trial(binder.context(), binder.scope(), {.name = "an aggregate"});
    const std::vector<Expr> arguments = bind_inner(trial, node).arguments;
    if (std::ranges::any_of(arguments, reads_columns)) return;
    reads_outside |= !arguments.empty();
  }
  if (!reads_outside) return;
  throw unsupported("a subquery in an aggregate of an enclosing query", "Compute the aggregate in a subquery in FROM.")
      .at(position);
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Subquery& node, const ast::Expr& syntax) {
  if (node.kind == Kind::Any || node.kind == Kind::All) return bind_quantified(*this, node, syntax);
  if (node.kind == Kind::Scalar) {
    std::vector<Typed> columns = bind_scalar_subquery(node, syntax.position);
    if (columns.size() != 1) throw not_one_column(syntax.position);
    return std::move(columns[0].expr);
  }
  Inner inner = bind_inner(*this, node);
  if (node.kind == Kind::Array) return array_subquery(context_, std::move(inner), syntax.position);
  return add_subquery(context_, {Subquery::Kind::Exists, std::move(inner.query).finish(context_)},
                      std::move(inner.arguments), TypeId::Bool);
}

std::vector<Typed> ExpressionBinder::bind_scalar_subquery(const ast::Subquery& node, size_t position) {
  Inner inner = bind_inner(*this, node);
  Node rows = std::move(inner.query).finish(context_);
  const Schema schema = rows.schema;
  Expr value = scalar_subquery(context_, std::move(rows), std::move(inner.arguments));
  std::vector<Typed> columns;
  for (const Field& field : schema) {
    value.type = field.type;
    value.value = integer(static_cast<int32_t>(columns.size())).value;
    columns.push_back({value, position});
  }
  return columns;
}

size_t ExpressionBinder::distance_to(const ast::ColumnRef& column) const {
  const Enclosure* enclosure = context_.surroundings.enclosure;
  return enclosure == nullptr || scope_.claims(column.names) ? 0 : enclosure->distance_to(column.names);
}

std::optional<Expr> ExpressionBinder::bind_in_outer_query(const ast::Expr& syntax) {
  if (context_.surroundings.enclosure == nullptr) return std::nullopt;
  const auto* function = syntax.as<ast::Call>();
  const bool is_of_group = function != nullptr && !function->over &&
                           (is_aggregate(function->name.name) || function->name.name == "grouping");
  if (!is_of_group && syntax.as<ast::ColumnRef>() == nullptr) return std::nullopt;
  Reach reach;
  reach.add(*this, syntax);
  if (reach.nearest == 0) return std::nullopt;
  if (!reach.subqueries.empty()) check_aggregate_is_local(*this, reach, syntax.position);
  if (!reach.nearest || !reach.subqueries.empty()) return std::nullopt;
  return context_.surroundings.enclosure->bind_outside(syntax, *reach.nearest);
}

NamedValues ExpressionBinder::bind_star(const ast::Star& star, size_t position) {
  Enclosure* enclosure = context_.surroundings.enclosure;
  if (enclosure != nullptr && !star.qualifier.empty() && !scope_.has_range(star.qualifier)) {
    const size_t distance = enclosure->distance_to(star.qualifier, true);
    if (distance > 0) return enclosure->expand_outside(star, position, distance);
  }
  NamedValues columns;
  const std::vector<uint32_t> expanded = scope_.expand(star.qualifier, position);
  note_spelling(context_, scope_, expanded, position);
  for (const uint32_t column : expanded) {
    columns.emplace_back(bind_column(column, position).expr, scope_.row[column].name);
  }
  return columns;
}

}  // namespace freshet::planner
