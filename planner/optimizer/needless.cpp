// Operators that cannot change the result.

#include <algorithm>

#include "planner/optimizer/properties/keys.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

using plan::Join;

void drop_empty_side(Node& node, Join::Kind kind) {
  const bool left_is_empty = has_no_rows(node.inputs[0]);
  const bool right_is_empty = has_no_rows(node.inputs[1]);
  if ((left_is_empty && (kind != Join::Kind::Full || right_is_empty)) ||
      (right_is_empty && (kind == Join::Kind::Inner || kind == Join::Kind::Semi))) {
    node = no_rows(std::move(node.schema));
  } else if (right_is_empty) {
    std::vector<Expr> columns = columns_of(node.inputs[0].schema);
    while (columns.size() < node.schema.size()) {
      columns.push_back(kind == Join::Kind::Mark ? boolean(false) : null_of(node.schema[columns.size()].type));
    }
    node = project(std::move(node.inputs[0]), std::move(columns));
  }
}

void drop_empty(Node& node) {
  if (std::ranges::none_of(node.inputs, has_no_rows)) return;
  if (const auto* op = as<Join>(node)) return drop_empty_side(node, op->kind);
  if (as<plan::Union>(node) != nullptr) {
    std::erase_if(node.inputs, has_no_rows);
    if (node.inputs.size() == 1) return replace_with_input(node);
    if (!node.inputs.empty()) return;
  } else {
    // A total has a row in any case, and a Sort checks its LIMIT.
    const auto* grouping = as<plan::Aggregate>(node);
    if ((grouping != nullptr && grouping->key_count == 0) || as<plan::Sort>(node) != nullptr) return;
    if (!has_no_rows(node.inputs[as<plan::With>(node) != nullptr ? 1 : 0])) return;
  }
  node = no_rows(std::move(node.schema));
}

/// The result of a call over a group of one row, if it is plain.
std::optional<Expr> of_one_row(const plan::AggregateCall& call, const Schema& input) {
  using enum plan::AggregateCall::Kind;
  if (call.kind == Min || call.kind == Max) return column_of(input, *call.argument);
  if (call.kind == Accumulate && !call.argument && call.accumulator->name == "count") return bigint(1);
  return std::nullopt;
}

void drop_grouping(Node& node) {
  const auto* op = as<plan::Aggregate>(node);
  if (op == nullptr || op->key_count == 0) return;
  Node& input = node.inputs[0];
  if (!has_key_among(input.properties.keys, [&](uint32_t column) { return column < op->key_count; })) return;
  std::vector<Expr> columns = columns_of(input.schema);
  columns.resize(op->key_count);
  for (const plan::AggregateCall& call : op->calls) {
    std::optional<Expr> result = of_one_row(call, input.schema);
    if (!result) return;
    columns.push_back(std::move(*result));
  }
  node.op = plan::Project{std::move(columns)};
}

}  // namespace

void drop_empty_inputs(Node& root) { bottom_up(root, drop_empty); }
void drop_needless_grouping(Node& root) { bottom_up(root, drop_grouping); }

}  // namespace freshet::planner
