#include <algorithm>

#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// A condition that moves below a projection repeats the expressions that it reads. This bounds how much.
constexpr size_t kMaxRepeatedSize = 32;

/// Adds the size of `expr`, less one, to `repeated`. Gives up early, since each of many terms may read it.
bool may_repeat(const Expr& expr, size_t& repeated) {
  repeated += expr.arguments.size();
  if (repeated > kMaxRepeatedSize || (expr.kind == Expr::Kind::Call && !expr.function->immutable)) return false;
  return std::ranges::all_of(expr.arguments, [&](const Expr& argument) { return may_repeat(argument, repeated); });
}

/// Restates `term` over the projection's input, if that is safe and cheap.
bool move_below(const plan::Project& projection, Expr& term) {
  size_t repeated = 0;
  bool cheap = true;
  plan::walk(std::as_const(term), [&](const Expr& part) {
    if (part.kind == Expr::Kind::Column) cheap = cheap && may_repeat(projection.columns[part.index], repeated);
  });
  if (!cheap || depth_of(term) + repeated >= kMaxExpressionDepth) return false;
  substitute(term, projection.columns);
  return true;
}

bool move_below(const plan::Aggregate& grouping, const Expr& term) {
  bool keys_only = grouping.key_count > 0;
  plan::walk(term, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Column && part.index >= grouping.key_count) keys_only = false;
  });
  return keys_only && is_immutable(term) && !can_fail(term);
}

bool move_below(const Node& node, Expr& term) {
  if (const auto* projection = as<plan::Project>(node)) return move_below(*projection, term);
  if (const auto* grouping = as<plan::Aggregate>(node)) return move_below(*grouping, term);
  const auto* sort = as<plan::Sort>(node);
  return sort != nullptr && !sort->limit && !sort->offset;
}

/// Applies `terms` to the output of `node`, as far down as they go.
void push_into(Node& node, std::vector<Expr> terms) {
  if (auto* selection = as<plan::Filter>(node)) {
    std::vector<Expr> all = conjuncts(std::move(selection->condition));
    std::ranges::move(terms, std::back_inserter(all));
    replace_with_input(node);
    return push_into(node, std::move(all));
  }
  std::vector<Expr> below;
  std::vector<Expr> above;
  for (Expr& term : terms) {
    // In `x <> 0 AND 1 / x > 2` the second term must not overtake the first.
    const bool may_overtake = above.empty() || !can_fail(term);
    (may_overtake && move_below(node, term) ? below : above).push_back(std::move(term));
  }
  for (Node& input : node.inputs) push_into(input, std::exchange(below, {}));
  node = filter(std::move(node), conjunction(std::move(above)));
}

}  // namespace

void push_down_filters(Node& root) { push_into(root, {}); }

}  // namespace freshet::planner
