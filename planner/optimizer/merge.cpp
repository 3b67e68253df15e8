#include <algorithm>

#include "planner/optimizer/fold.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

size_t greatest_depth(const std::vector<Expr>& list) {
  size_t depth = 0;
  for (const Expr& expr : list) depth = std::max(depth, depth_of(expr));
  return depth;
}

/// Restates `outer` over the input of `inner`, unless that would repeat work or nest too deeply.
bool compose(std::vector<Expr>& outer, const std::vector<Expr>& inner) {
  std::vector<bool> used(inner.size());
  bool repeats = false;
  for (const Expr& column : outer) {
    plan::walk(column, [&](const Expr& part) {
      if (part.kind != Expr::Kind::Column || is_leaf(inner[part.index])) return;
      repeats |= used[part.index];
      used[part.index] = true;
    });
  }
  if (repeats || greatest_depth(outer) + greatest_depth(inner) > kMaxExpressionDepth + 1) return false;
  for (Expr& column : outer) {
    substitute(column, inner);
    fold_quietly(column);
  }
  return true;
}

bool is_identity(const std::vector<Expr>& columns, const Schema& input) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].kind != Expr::Kind::Column || columns[i].index != i) return false;
  }
  return columns.size() == input.size();
}

void merge_unions(Node& node) {
  std::vector<Node> inputs;
  for (Node& input : node.inputs) {
    if (as<plan::Union>(input) != nullptr) {
      std::ranges::move(input.inputs, std::back_inserter(inputs));
    } else {
      inputs.push_back(std::move(input));
    }
  }
  node.inputs = std::move(inputs);
}

void merge(Node& node) {
  if (as<plan::Union>(node) != nullptr) merge_unions(node);
  auto* outer = as<plan::Project>(node);
  if (outer == nullptr) return;
  Node& input = node.inputs[0];
  for (const plan::Project* inner; (inner = as<plan::Project>(input)) && compose(outer->columns, inner->columns);) {
    replace_with_input(input);
  }
  const auto* literal = as<plan::Values>(input);
  if (is_identity(outer->columns, input.schema)) {
    replace_with_input(node);
  } else if (literal != nullptr && literal->rows.size() == 1 && compose(outer->columns, literal->rows[0])) {
    // One row of values needs no kernel.
    node = values(list_of(std::move(outer->columns)), std::move(node.schema));
  }
}

}  // namespace

void merge_operators(Node& root) { bottom_up(root, merge); }

}  // namespace freshet::planner
