#include <algorithm>

#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// A flag for each output column of a node.
using Columns = std::vector<bool>;

/// For each column of a node, its position once those that are not `kept` have gone.
std::vector<uint32_t> positions(const Columns& kept) {
  std::vector<uint32_t> result;
  uint32_t next = 0;
  for (const bool keep : kept) result.push_back(keep ? next++ : next);
  return result;
}

template <class T>
void keep_only(std::vector<T>& items, const Columns& kept, size_t first_flag = 0) {
  std::vector<T> result;
  for (size_t i = 0; i < items.size(); ++i) {
    if (kept[first_flag + i]) result.push_back(std::move(items[i]));
  }
  items = std::move(result);
}

/// Calls `visit` on each place where the operator names a column of its input.
void for_each_reference(Node& node, const auto& visit) {
  for_each_expression(node, [&](Expr& expr) {
    plan::walk(expr, [&](Expr& part) {
      if (part.kind == Expr::Kind::Column) visit(part.index);
    });
  });
  if (auto* grouping = as<plan::Aggregate>(node)) {
    for (plan::AggregateCall& call : grouping->calls) {
      if (call.argument) visit(*call.argument);
    }
  } else if (auto* sort = as<plan::Sort>(node)) {
    for (plan::SortKey& key : sort->keys) visit(key.column);
  } else if (auto* hold = as<plan::Hold>(node)) {
    visit(hold->frontier.column);
  }
}

Columns prune(Node& node, Columns needed);

/// Prunes the input to `needed` and what the operator itself reads. Gives the input's columns that are left.
Columns prune_input(Node& node, Columns needed) {
  for_each_reference(node, [&](uint32_t column) { needed[column] = true; });
  Node& input = node.inputs[0];
  Columns kept = prune(input, needed);
  if (kept != needed && (as<plan::Sort>(node) != nullptr || as<plan::Hold>(node) != nullptr)) {
    // These store their input, which should not carry what only a filter read.
    Columns wanted = needed;
    keep_only(wanted, kept);
    std::vector<Expr> columns = columns_of(input.schema);
    keep_only(columns, wanted);
    input = project(std::move(input), std::move(columns));
    kept = needed;
  }
  const std::vector<uint32_t> moved = positions(kept);
  for_each_reference(node, [&](uint32_t& column) { column = moved[column]; });
  return kept;
}

/// Gives the columns that are left, in their old order: those `needed`, and any that the operator cannot drop.
Columns prune(Node& node, Columns needed) {
  if (auto* source = as<plan::Scan>(node)) {
    keep_only(source->columns, needed);
  } else if (auto* literal = as<plan::Values>(node)) {
    if (std::ranges::count(needed, false) == 0) return needed;
    for (std::vector<Expr>& row : literal->rows) keep_only(row, needed);
  } else if (auto* projection = as<plan::Project>(node)) {
    keep_only(projection->columns, needed);
    prune_input(node, Columns(node.inputs[0].schema.size()));
  } else if (auto* grouping = as<plan::Aggregate>(node)) {
    Columns keys(node.inputs[0].schema.size());
    std::fill_n(keys.begin(), grouping->key_count, true);
    std::fill_n(needed.begin(), grouping->key_count, true);
    keep_only(grouping->calls, needed, grouping->key_count);
    prune_input(node, std::move(keys));
  } else {
    needed = prune_input(node, std::move(needed));
  }
  keep_only(node.schema, needed);
  return needed;
}

}  // namespace

void prune_columns(Node& root) { prune(root, Columns(root.schema.size(), true)); }

}  // namespace freshet::planner
