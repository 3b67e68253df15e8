#include "planner/optimizer/joins/graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/conditions/terms.h"

namespace freshet::planner {
namespace {

/// Whether the node is an inner join, or only filters and reorders the result of one.
bool belongs_to_tree(const Node& node) {
  if (const auto* op = as<plan::Join>(node))
    return is_inner_join(node) && !(op->condition && is_volatile(*op->condition));
  if (const auto* op = as<plan::Filter>(node)) return !is_volatile(op->condition) && belongs_to_tree(node.inputs[0]);
  const auto* op = as<plan::Project>(node);
  const auto is_column = [](const Expr& column) { return column.kind == Expr::Kind::Column; };
  return op != nullptr && std::ranges::all_of(op->columns, is_column) && belongs_to_tree(node.inputs[0]);
}

}  // namespace

bool is_inner_join(const Node& node) {
  const auto* op = as<plan::Join>(node);
  return op != nullptr && op->kind == plan::Join::Kind::Inner;
}

JoinGraph::JoinGraph(Node& root) {
  outputs = take_part(root);
  if (inputs.size() > kMaxJoinedInputs) {
    throw Error(sqlstate::kStatementTooComplex, "query joins too many relations")
        .with_hint(fmt::format("The limit is {} in one run of inner joins.", kMaxJoinedInputs));
  }
}

std::vector<uint32_t> JoinGraph::take(Node& node) {
  if (belongs_to_tree(node)) return take_part(node);
  std::vector<uint32_t> columns = positions_from(starts_.back(), node.schema.size());
  starts_.push_back(starts_.back() + columns.size());
  inputs.push_back(std::move(node));
  return columns;
}

std::vector<uint32_t> JoinGraph::take_part(Node& node) {
  std::vector<uint32_t> columns;
  for (Node& input : node.inputs) {
    std::ranges::copy(is_inner_join(node) ? take(input) : take_part(input), std::back_inserter(columns));
  }
  for_each_input_column(node, [&](uint32_t& column) { column = columns[column]; });
  if (const auto* op = as<plan::Project>(node)) {
    columns.clear();
    for (const Expr& column : op->columns) columns.push_back(column.index);
  } else {
    for_each_expression(node, [&](Expr& condition) { add_terms(std::move(condition), terms); });
  }
  return columns;
}

size_t JoinGraph::input_of(uint32_t column) const {
  return static_cast<size_t>(std::ranges::upper_bound(starts_, column) - starts_.begin()) - 1;
}

std::vector<size_t> JoinGraph::inputs_read(const Expr& expr) const {
  std::vector<size_t> read;
  for (const uint32_t column : columns_read(expr)) {
    const size_t input = input_of(column);
    if (read.empty() || read.back() != input) read.push_back(input);
  }
  return read;
}

Node JoinGraph::finish(Node rows, const std::vector<uint32_t>& places) const {
  std::vector<Expr> columns;
  for (const uint32_t column : outputs) columns.push_back(column_of(rows.schema, places[column]));
  return columns == columns_of(rows.schema) ? std::move(rows) : project(std::move(rows), std::move(columns));
}

}  // namespace freshet::planner
