#pragma once

// Making plan nodes. Each gets its schema here, and its properties from the optimiser.
// A column that the user cannot refer to has no name.

#include <functional>
#include <string>
#include <vector>

#include "catalog/relation.h"
#include "common/overloaded.h"
#include "planner/algebra/expressions.h"

namespace freshet::planner {

using plan::Node;

/// Whether a plan runs once over complete input, or is kept up to date as its input changes.
enum class Lifetime : uint8_t { Once, Maintained };

/// Every column, hidden ones too.
Node scan(const Relation& relation);
Node values(std::vector<std::vector<Expr>> rows, Schema schema);

Node no_rows(Schema schema);
bool has_no_rows(const Node& node);

/// `input` itself if the condition is just TRUE.
Node filter(Node input, Expr condition);

/// Columns beyond `names` keep the name that they have in the input, if they are plain columns.
Node project(Node input, std::vector<Expr> columns, const std::vector<std::string>& names = {});

/// Groups by the first `key_count` columns of `input`.
Node aggregate(Node input, size_t key_count, std::vector<plan::AggregateCall> calls);

/// What a call gives over rows of `input`.
Field result_of(const plan::AggregateCall& call, const Schema& input);
Field result_of(const plan::WindowCall& call, const Schema& input);

/// `condition` is over the left columns and then the right ones. The optimiser finds the keys and ranges in it. A right
/// join is a left one with its inputs exchanged, under a projection.
Node join(plan::Join::Kind kind, Node left, Node right, Expr condition = boolean(true));

/// The inputs' columns must be of the same types, but for modifiers. The first input names them.
Node union_all(std::vector<Node> inputs);

/// Gives the columns of `input`, with `count` among them.
Node repeat(Node input, uint32_t count);

/// Every column of the With or Recursive `id`, whose first input has `schema`.
Node reference(uint32_t id, Schema schema);
Node with(uint32_t id, Node shared, Node body);

/// Any column of the result may be NULL, and so may any of a reference to it: make that with `all_nullable`.
Node recursive(uint32_t id, bool distinct, Node seed, Node step);

Node expand(Node input, std::vector<plan::Expand::Call> calls, bool ordinality = false);
Node window(Node input, plan::Window op);
Node top_n(Node input, plan::TopN op);

/// For any operator with one input.
Node on_top(Node input, decltype(Node::op) op);

/// The columns that an operator gives, from those of its inputs. A leaf's are those that it has.
Schema schema_of(const Node& node);

/// Moves an input of `node` into its place.
void replace_with_input(Node& node, size_t index = 0);

template <class Operator>
Operator* as(Node& node) {
  return std::get_if<Operator>(&node.op);
}
template <class Operator>
const Operator* as(const Node& node) {
  return std::get_if<Operator>(&node.op);
}

/// Calls `visit` on the root of each expression that the operator evaluates. Those of a Match read its slots.
void for_each_expression(Node& node, const auto& visit) {
  const auto visit_all = [&](std::vector<Expr>& list) {
    for (Expr& expr : list) visit(expr);
  };
  std::visit(Overloaded{
                 [&](plan::Scan& op) {
                   visit_all(op.key);
                   if (op.lower) visit(op.lower->value);
                   if (op.upper) visit(op.upper->value);
                   if (op.any_of) visit(*op.any_of);
                 },
                 [&](plan::Values& op) {
                   for (std::vector<Expr>& row : op.rows) visit_all(row);
                 },
                 [&](plan::Filter& op) { visit(op.condition); },
                 [&](plan::Project& op) { visit_all(op.columns); },
                 [&](plan::Sort& op) {
                   if (op.limit) visit(*op.limit);
                   if (op.offset) visit(*op.offset);
                 },
                 [&](plan::Join& op) {
                   if (op.condition) visit(*op.condition);
                 },
                 [&](plan::TemporalJoin& op) {
                   if (op.condition) visit(*op.condition);
                 },
                 [&](plan::LookupJoin& op) {
                   if (op.condition) visit(*op.condition);
                 },
                 [&](plan::Match& op) {
                   for (plan::Match::Variable& variable : op.variables) {
                     if (variable.condition) visit(*variable.condition);
                   }
                   for (plan::Slot& slot : op.slots) visit_all(slot.arguments);
                   visit_all(op.measures);
                 },
                 [](auto&) {},
             },
             node.op);
}

/// Calls `visit` on each place where an operator names a column of its input. A join numbers its right columns after
/// its left ones, in its condition. The other columns that it names are left out.
void for_each_input_column(Node& node, const std::function<void(uint32_t&)>& visit);

/// Calls `visit` on every node, inputs first. It may replace the node that it is given.
void bottom_up(Node& node, const auto& visit) {
  for (Node& input : node.inputs) bottom_up(input, visit);
  visit(node);
}

}  // namespace freshet::planner
