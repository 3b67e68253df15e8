// Subqueries are joined from the outside in. By the time one is reached, the outer values in the plan around it have
// become columns, so the rows that it is joined to are never correlated themselves.

#include "planner/subqueries/unnest.h"

#include <algorithm>

#include "planner/algebra/limits.h"
#include "planner/algebra/shapes.h"
#include "planner/subqueries/expression_joiner.h"
#include "planner/subqueries/set_calls.h"

namespace freshet::planner {
namespace {

using plan::Join;

bool has_subquery(const Expr& expr) { return has_kind(expr, Expr::Kind::Subquery); }

bool evaluates_subquery(Node& node) {
  bool found = false;
  for_each_expression(node, [&](const Expr& expr) { found |= has_subquery(expr); });
  return found;
}

Node join_in_filter(Context& context, Node input, Expr condition) {
  std::vector<Expr> columns = columns_of(input.schema);
  // The plain terms go first, so that fewer rows reach the joins and their domains.
  std::vector<Expr> plain;
  std::vector<Expr> rest;
  for (Expr& term : conjuncts(std::move(condition))) (has_subquery(term) ? rest : plain).push_back(std::move(term));
  OuterRows outer(context, filter(std::move(input), conjunction(std::move(plain))));
  ExpressionJoiner joiner(context, outer);
  for (Expr& term : rest) joiner.keep_if(std::move(term));
  return std::move(outer).finish(std::move(columns));
}

Node join_in_projection(Context& context, Node input, std::vector<Expr> columns) {
  OuterRows outer(context, std::move(input));
  ExpressionJoiner joiner(context, outer);
  for (Expr& column : columns) joiner.restate(column);
  return std::move(outer).finish(std::move(columns));
}

Node join_lateral(Context& context, Join::Kind kind, Node left, const Expr& link) {
  std::vector<Expr> columns = columns_of(left.schema);
  OuterRows outer(context, std::move(left));
  ExpressionJoiner joiner(context, outer);
  for (Expr& column : outer.join_lateral(kind, joiner.use_of(link))) {
    joiner.restate(columns.emplace_back(std::move(column)));
  }
  return std::move(outer).finish(std::move(columns));
}

/// A full join is a left join, and the right rows that have no match.
Node split_full_join(Context& context, Node left, Node right, Expr condition) {
  const uint32_t left_id = context.next_plan_id++;
  const uint32_t right_id = context.next_plan_id++;
  const Node left_rows = reference(left_id, left.schema);
  const Node right_rows = reference(right_id, right.schema);
  Node matched = lateral_join(context, Join::Kind::Left, left_rows, right_rows, {}, condition);

  std::vector<Expr> padded;
  for (const Field& field : left.schema) padded.push_back(null_of(field.type));
  std::vector<Expr> sides = columns_of(left.schema);
  const std::vector<Expr> arguments = columns_of(right.schema);
  for (const Expr& column : arguments) {
    padded.push_back(column);
    sides.push_back(outer_value(column.index, column));
  }
  Node matches = filter(left_rows, instantiate(std::move(condition), sides, {}));
  Expr has_match = add_subquery(context, {Subquery::Kind::Exists, std::move(matches)}, arguments, TypeId::Bool);
  Node unmatched = project(filter(right_rows, negate(std::move(has_match))), std::move(padded));
  Node rows = join_subqueries(context, union_all(list_of(std::move(matched), std::move(unmatched))));
  return with(left_id, std::move(left), with(right_id, std::move(right), std::move(rows)));
}

Node join_in_condition(Context& context, Node node) {
  Join& op = *as<Join>(node);
  Node& left = node.inputs[0];
  Node& right = node.inputs[1];
  Expr condition = *std::exchange(op.condition, std::nullopt);
  if (is_subquery(context, condition, Subquery::Kind::Lateral)) {
    return join_lateral(context, op.kind, std::move(left), condition);
  }
  if (op.kind == Join::Kind::Inner) return join_in_filter(context, std::move(node), std::move(condition));

  // The only keys so far are those that match the two sides' copies of a domain.
  std::vector<Expr> terms = list_of(std::move(condition));
  for (const Join::Key& key : op.keys) {
    const Expr one = column_of(left.schema, key.left);
    const Expr other = columns_after(left.schema, right.schema)[key.right];
    terms.push_back(coalesce(equal(one, other), conjunction({is_null(one), is_null(other)})));
  }
  condition = conjunction(std::move(terms));
  if (op.kind == Join::Kind::Full) {
    return split_full_join(context, std::move(left), std::move(right), std::move(condition));
  }
  return join_in_condition(context,
                           lateral_join(context, op.kind, std::move(left), std::move(right), {}, std::move(condition)));
}

void join_at(Context& context, Node& node) {
  if (!evaluates_subquery(node)) return;
  const Schema schema = node.schema;
  if (auto* op = as<plan::Project>(node)) {
    node = join_in_projection(context, std::move(node.inputs[0]), std::move(op->columns));
  } else if (auto* test = as<plan::Filter>(node)) {
    node = join_in_filter(context, std::move(node.inputs[0]), std::move(test->condition));
  } else if (as<Join>(node) != nullptr) {
    node = join_in_condition(context, std::move(node));
  } else {
    throw unsupported("a subquery in MATCH_RECOGNIZE or in a FOR SYSTEM_TIME join", "Compute it in the input instead.");
  }
  node.schema = schema;
}

}  // namespace

Node join_subqueries(Context& context, Node root) {
  check_plan_size(root);
  bottom_up(root, [&](Node& node) { join_at(context, node); });
  return root;
}

Node unnest(Context& context, Node root) {
  if (context.subqueries.empty() && context.common_rows.empty()) return root;
  // Whatever gives the result its order stays on top.
  Node* body = &root;
  while ((as<plan::Project>(*body) != nullptr || as<plan::Sort>(*body) != nullptr) && !evaluates_subquery(*body)) {
    body = body->inputs.data();
  }
  for (size_t i = context.common_rows.size(); i-- > 0;) {
    *body = with(context.common_rows[i].first, context.common_rows[i].second, std::move(*body));
  }
  check_plan_size(root);
  expand_set_calls(context, root);
  return join_subqueries(context, std::move(root));
}

}  // namespace freshet::planner
