#include "planner/binder/set_operations.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/binder/select_list.h"

namespace freshet::planner {
namespace {

using Kind = ast::SetOperation::Kind;

std::string_view keyword(Kind kind) {
  return kind == Kind::Union ? "UNION" : kind == Kind::Intersect ? "INTERSECT" : "EXCEPT";
}

Typed typed_column(Context& context, const Operand& side, size_t index) {
  if (side.literals[index] == nullptr) return {column_of(side.rows.schema, index), side.positions[index]};
  const Scope no_columns;
  return ExpressionBinder(context, no_columns, {}).bind(*side.literals[index]);
}

void convert_columns(Operand& side, std::vector<Expr> columns) {
  if (columns == columns_of(side.rows.schema)) return;
  std::vector<std::string> names;
  for (const Field& field : side.rows.schema) names.push_back(field.name);
  side.rows = project(std::move(side.rows), std::move(columns), names);
}

/// Takes the inputs of a side that is a union itself, so that a chain becomes one node.
void add_branches(std::vector<Node>& branches, Node rows, bool keeps_duplicates) {
  const auto* op = as<plan::Aggregate>(rows);
  if (!keeps_duplicates && op != nullptr && op->key_count > 0 && op->calls.empty() &&
      rows.inputs[0].schema.size() == op->key_count) {
    replace_with_input(rows);
  }
  if (as<plan::Union>(rows) == nullptr) return branches.push_back(std::move(rows));
  std::ranges::move(rows.inputs, std::back_inserter(branches));
}

Node unite(Node left, Node right, bool all) {
  const Schema names = left.schema;
  std::vector<Node> branches;
  add_branches(branches, std::move(left), all);
  add_branches(branches, std::move(right), all);
  Node rows = union_all(std::move(branches));
  for (size_t i = 0; i < names.size(); ++i) rows.schema[i].name = names[i].name;
  return all ? std::move(rows) : distinct(std::move(rows));
}

/// INTERSECT and EXCEPT count how often each side has a row.
Node compare_counts(Node left, Node right, Kind kind, bool all) {
  const auto width = static_cast<uint32_t>(left.schema.size());
  const Expr absent = null_of(TypeId::Bool);
  Node rows = union_all(list_of(append_columns(std::move(left), {boolean(true), absent}),
                                append_columns(std::move(right), {absent, boolean(true)})));
  rows = aggregate(std::move(rows), width, {count_call(width), count_call(width + 1)});
  const Expr in_left = column_of(rows.schema, width);
  const Expr in_right = column_of(rows.schema, width + 1);
  if (all) {
    Expr times = kind == Kind::Except
                     ? call("-", {in_left, in_right})
                     : compound(Expr::Kind::Case, TypeId::Int64, {call("<", {in_left, in_right}), in_left, in_right});
    rows = repeat(append_columns(std::move(rows), {std::move(times)}), width + 2);
  } else {
    rows = filter(std::move(rows), conjunction({call(">", {in_left, bigint(0)}),
                                                call(kind == Kind::Except ? "=" : ">", {in_right, bigint(0)})}));
  }
  return first_columns(std::move(rows), width);
}

bool is_untyped(Context& context, const ast::Expr& syntax) {
  if (const auto* parameter = syntax.as<ast::Parameter>()) {
    return context.definitions.parameters == 0 &&
           context.placeholders.use(parameter->number, syntax.position).type.id == TypeId::Unknown;
  }
  const auto* literal = syntax.as<ast::Literal>();
  return literal != nullptr &&
         (literal->kind == ast::Literal::Kind::Null || literal->kind == ast::Literal::Kind::String);
}

/// NULL holds the place of each untyped $n, which the select list would make text before the other side is known.
BoundQuery bind_without(Context& context, const ast::Query& query, std::span<const size_t> untyped_items) {
  std::optional<ast::Query> copy;
  for (const size_t i : untyped_items) {
    if (std::get<ast::Select>(query.body).items[i].expr.as<ast::Parameter>() == nullptr) continue;
    if (!copy) copy = query;
    std::get<ast::Select>(copy->body).items[i].expr.node = ast::Literal{};
  }
  return bind_query(context, copy ? *copy : query);
}

}  // namespace

Operand bind_operand(Context& context, const ast::Query& query) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  std::vector<size_t> untyped_items;
  for (size_t i = 0; select != nullptr && !select->distinct && i < select->items.size(); ++i) {
    if (is_untyped(context, select->items[i].expr)) untyped_items.push_back(i);
  }
  BoundQuery bound = bind_without(context, query, untyped_items);
  Operand side{.positions = bound.positions, .literals = std::vector<const ast::Expr*>(bound.visible_columns())};
  side.rows = std::move(bound).finish(context);
  for (const size_t i : untyped_items) {
    const ast::Expr& item = select->items[i].expr;
    side.literals[std::ranges::find(side.positions, item.position) - side.positions.begin()] = &item;
  }
  return side;
}

void match_columns(Context& context, Operand& left, Operand& right, std::string_view construct) {
  if (left.positions.size() != right.positions.size()) {
    Error error(sqlstate::kSyntaxError, fmt::format("each {} query must have the same number of columns", construct));
    if (!right.positions.empty()) error.position = right.positions[0];
    throw error;
  }
  std::vector<Expr> left_columns;
  std::vector<Expr> right_columns;
  for (size_t i = 0; i < left.positions.size(); ++i) {
    Unified both = unify(context, list_of(typed_column(context, left, i), typed_column(context, right, i)), construct);
    left_columns.push_back(std::move(both.values[0]));
    right_columns.push_back(std::move(both.values[1]));
  }
  convert_columns(left, std::move(left_columns));
  convert_columns(right, std::move(right_columns));
}

Operand combine(Context& context, const ast::SetOperation& operation, Operand left, Operand right) {
  match_columns(context, left, right, keyword(operation.kind));
  left.rows = operation.kind == Kind::Union
                  ? unite(std::move(left.rows), std::move(right.rows), operation.all)
                  : compare_counts(std::move(left.rows), std::move(right.rows), operation.kind, operation.all);
  return left;
}

BoundQuery order_result(Context& context, Operand result, const ast::Query& query) {
  BoundQuery bound{std::move(result.rows), std::move(result.positions)};
  const Schema& schema = bound.rows.schema;
  SelectList list;
  for (size_t i = 0; i < schema.size() && !query.order_by.empty(); ++i) {
    list.columns.push_back({column_of(schema, i)});
    list.names.push_back(schema[i].name);
  }
  for (const ast::SortKey& key : query.order_by) {
    const std::optional<size_t> column = list.find(key.expr, "ORDER BY");
    if (!column) {
      const Scope scope = Scope::of("", schema, schema.size());
      ExpressionBinder(context, scope, {.name = "ORDER BY"})
          .bind(key.expr);  // An unknown name is the likelier mistake.
      throw error_at(start_of(key.expr), sqlstate::kFeatureNotSupported,
                     "invalid UNION/INTERSECT/EXCEPT ORDER BY clause")
          .with_hint("Order by the name or number of a result column, or move the query into FROM.");
    }
    if (std::ranges::count(bound.sort.keys, *column, &plan::SortKey::column) > 0) continue;
    bound.sort.keys.push_back(
        {static_cast<uint32_t>(*column), key.descending, key.nulls_first.value_or(key.descending)});
  }
  bind_limits(context, {}, query, bound);
  return bound;
}

}  // namespace freshet::planner
