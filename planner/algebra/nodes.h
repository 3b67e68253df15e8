#pragma once

// Making plan nodes. Each gets its schema here, and its properties from the optimiser.
// A column that the user cannot refer to has no name.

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

/// `input` itself if the condition is just TRUE.
Node filter(Node input, Expr condition);

/// Columns beyond `names` keep the name that they have in the input, if they are plain columns.
Node project(Node input, std::vector<Expr> columns, const std::vector<std::string>& names = {});

/// Groups by the first `key_count` columns of `input`.
Node aggregate(Node input, size_t key_count, std::vector<plan::AggregateCall> calls);

/// For an operator that gives the columns of its input.
Node on_top(Node input, decltype(Node::op) op);

/// Moves the only input of `node` into its place.
void replace_with_input(Node& node);

template <class Operator>
Operator* as(Node& node) {
  return std::get_if<Operator>(&node.op);
}
template <class Operator>
const Operator* as(const Node& node) {
  return std::get_if<Operator>(&node.op);
}

/// Calls `visit` on the root of each expression that the operator evaluates.
void for_each_expression(Node& node, const auto& visit) {
  const auto visit_all = [&](std::vector<Expr>& list) {
    for (Expr& expr : list) visit(expr);
  };
  std::visit(Overloaded{
                 [&](plan::Scan& op) {
                   visit_all(op.key);
                   if (op.lower) visit(op.lower->value);
                   if (op.upper) visit(op.upper->value);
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
                 [](auto&) {},
             },
             node.op);
}

/// Calls `visit` on every node, inputs first. It may replace the node that it is given.
void bottom_up(Node& node, const auto& visit) {
  for (Node& input : node.inputs) bottom_up(input, visit);
  visit(node);
}

}  // namespace freshet::planner
