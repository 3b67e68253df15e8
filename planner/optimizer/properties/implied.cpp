#include "planner/optimizer/properties/implied.h"

#include <algorithm>

#include "planner/algebra/nodes.h"
#include "planner/optimizer/conditions/shifts.h"

namespace freshet::planner {
namespace {

using plan::Frontier;
using plan::Join;

/// Both inputs of a join may be visited twice, so only this many joins are looked through.
constexpr int kMaxJoinsDeep = 3;

/// The bound of the column that `expr` is computed from, given that of `expr`.
std::optional<Frontier> undo(const Expr& expr, Expr bound) {
  if (expr.kind == Expr::Kind::Column) return Frontier{expr.index, std::move(bound)};
  if (const std::optional<Shift> shift = as_shift(expr)) {
    return undo(*shift->time, shifted(std::move(bound), -shift->most));
  }
  if (is_call(expr, "$window_start")) return undo(expr.arguments[0], std::move(bound));
  if (is_call(expr, "date_trunc") || is_call(expr, "date_bin")) return undo(expr.arguments[1], std::move(bound));
  if (const std::optional<int64_t> distance = distance_from_window_start(expr)) {
    return undo(expr.arguments[0], shifted(std::move(bound), -*distance));
  }
  if (is_call(expr, "$cast") && is_timestamp(expr.arguments[0].type.id) && !follows_clock_changes(expr)) {
    return undo(expr.arguments[0], convert(std::move(bound), expr.arguments[0].type.id));
  }
  return std::nullopt;
}

/// Like bound_of, but content with a bound that is days too low where a calendar decides.
std::optional<Expr> rough_bound_of(const Expr& expr, const Frontiers& input) {
  if (std::optional<Expr> exact = bound_of(expr, input)) return exact;
  const std::optional<Shift> shift = as_shift(expr);
  std::optional<Expr> inner = shift ? rough_bound_of(*shift->time, input) : std::nullopt;
  return inner ? std::optional(shifted(std::move(*inner), shift->least)) : std::nullopt;
}

Frontiers imply(const Node& node, Frontiers known, int joins);

Frontiers imply_in_projection(const Node& node, const plan::Project& op, Frontiers known, int joins) {
  Frontiers below;
  for (const Frontier& frontier : known) {
    if (std::optional<Frontier> source = undo(op.columns[frontier.column], frontier.bound)) {
      add_frontier(below, source->column, std::move(source->bound));
    }
  }
  below = imply(node.inputs[0], std::move(below), joins);
  for (uint32_t i = 0; i < op.columns.size(); ++i) add_frontier(known, i, rough_bound_of(op.columns[i], below));
  return known;
}

Frontiers imply_in_join(const Node& node, const Join& op, const Frontiers& known, int joins) {
  const auto width = static_cast<uint32_t>(node.inputs[0].schema.size());
  Frontiers sides[2];
  for (const auto& [column, bound] : known) {
    sides[column < width ? 0 : 1].push_back({column < width ? column : column - width, bound});
  }
  const auto cross_to = [&](size_t side) {
    for (auto& [column, bound] : across_join(node, side, sides[1 - side])) add_frontier(sides[side], column, bound);
    sides[side] = imply(node.inputs[side], std::move(sides[side]), joins);
  };
  // A bound says nothing of a NULL, so none passes from a side that may be missing.
  if (op.kind == Join::Kind::Inner) {
    sides[1] = imply(node.inputs[1], std::move(sides[1]), joins);
    cross_to(0);
  } else {
    sides[0] = imply(node.inputs[0], std::move(sides[0]), joins);
  }
  if (op.kind == Join::Kind::Inner || op.kind == Join::Kind::Left) cross_to(1);
  Frontiers result = known;
  for (auto& [column, bound] : sides[0]) add_frontier(result, column, std::move(bound));
  for (auto& [column, bound] : sides[1]) add_frontier(result, width + column, std::move(bound));
  return result;
}

/// For an operator whose first `count` columns are those of its first input.
Frontiers imply_in_first_columns(const Node& node, size_t count, Frontiers known, int joins) {
  Frontiers below = known;
  std::erase_if(below, [&](const Frontier& frontier) { return frontier.column >= count; });
  for (auto& [column, bound] : imply(node.inputs[0], std::move(below), joins)) {
    if (column < count) add_frontier(known, column, std::move(bound));
  }
  return known;
}

Frontiers imply(const Node& node, Frontiers known, int joins) {
  if (known.empty() || node.inputs.empty()) return known;
  const auto in_first = [&](size_t count) { return imply_in_first_columns(node, count, std::move(known), joins); };
  return std::visit(Overloaded{
                        [&](const plan::Project& op) { return imply_in_projection(node, op, std::move(known), joins); },
                        [&](const Join& op) { return joins == 0 ? known : imply_in_join(node, op, known, joins - 1); },
                        [&](const plan::Aggregate& op) { return in_first(op.key_count); },
                        [&](const plan::WindowAggregate& op) { return in_first(op.key_count); },
                        [&](const plan::Union&) { return known; },
                        [&](const plan::With&) { return known; },
                        [&](const plan::Recursive&) { return known; },
                        [&](const plan::Match&) { return known; },
                        [&](const auto&) { return in_first(node.inputs[0].schema.size()); },
                    },
                    node.op);
}

}  // namespace

Frontiers implied_by(const Node& node, Frontiers known) { return imply(node, std::move(known), kMaxJoinsDeep); }

Frontiers across_join(const Node& join, size_t side, const Frontiers& other) {
  const Join& op = *as<Join>(join);
  Frontiers result;
  const auto add = [&](const auto& pair, int64_t gap) {
    const uint32_t own = side == 0 ? pair.left : pair.right;
    std::optional<Expr> bound = bound_of(side == 0 ? pair.right : pair.left, other);
    if (bound && bound->type.id == join.inputs[side].schema[own].type.id) {
      add_frontier(result, own, shifted(std::move(*bound), gap));
    }
  };
  for (const Join::Key& key : op.keys) {
    const bool nulls_match =
        key.nulls_equal && join.inputs[0].schema[key.left].nullable && join.inputs[1].schema[key.right].nullable;
    if (!nulls_match) add(key, 0);
  }
  for (const Join::Range& range : op.ranges) {
    if (range.left_is_less == (side == 1)) add(range, range.or_equal ? 0 : 1);
  }
  return result;
}

Frontiers frontiers_within(const Node& input, Frontiers reach) {
  if (reach.empty()) return {};
  const Frontiers own = implied_by(input, input.properties.frontiers);
  Frontiers result;
  for (auto& [column, bound] : implied_by(input, std::move(reach))) {
    add_frontier(result, column, lesser_bound(bound_of(column, own), std::move(bound)));
  }
  return result;
}

}  // namespace freshet::planner
