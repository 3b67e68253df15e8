#include "planner/optimizer/properties/frontiers.h"

#include <algorithm>

#include "plan/evaluate.h"

namespace freshet::planner {
namespace {

bool is_constant(const Expr& expr) { return expr.kind == Expr::Kind::Constant && !expr.value.is_null(); }

/// Adding months keeps no order: January 30 at 23:00 and January 31 at 01:00 both go to the last day of February.
bool has_months(const Expr& constant) {
  return constant.type.id == TypeId::Interval && constant.value.as<Interval>().months != 0;
}

/// Outside UTC clocks skip and repeat, so a conversion or a step of whole days may go backwards.
bool follows_clock_changes(const Expr& call) {
  if (!call.function->zoned || call.arguments.back().value == Value::text("UTC")) return false;
  return is_call(call, "$cast") || std::ranges::any_of(call.arguments, [](const Expr& argument) {
           return is_constant(argument) && argument.type.id == TypeId::Interval &&
                  argument.value.as<Interval>().days != 0;
         });
}

/// How often a bound moves while the watermark goes from the start of a millennium to decades later, in steps that
/// double. This ranks TUMBLE, date_trunc and date_bin of any size without knowing them by name.
int count_moves(const Expr& bound) {
  constexpr int64_t kYear2001 = 978'307'200 * kMicrosPerSecond;
  constexpr int kDoublings = 50;
  int moves = 0;
  Value previous;
  for (int i = 0; i < kDoublings; ++i) {
    Value current = plan::evaluate(bound, {.watermark = [&](RelationId) { return kYear2001 + (int64_t{1} << i); }});
    if (current != previous) ++moves;
    previous = std::move(current);
  }
  return moves;
}

}  // namespace

std::optional<Expr> bound_of(const Expr& expr, const std::vector<plan::Frontier>& input) {
  if (expr.kind == Expr::Kind::Column) return bound_of(expr.index, input);
  if (expr.kind != Expr::Kind::Call || !expr.function->monotone_in || !is_timestamp(expr.type.id)) return std::nullopt;
  if (follows_clock_changes(expr)) return std::nullopt;
  const size_t moving = *expr.function->monotone_in;
  for (size_t i = 0; i < expr.arguments.size(); ++i) {
    if (i != moving && (!is_constant(expr.arguments[i]) || has_months(expr.arguments[i]))) return std::nullopt;
  }
  std::optional<Expr> inner = bound_of(expr.arguments[moving], input);
  if (!inner) return std::nullopt;
  Expr bound = expr;
  bound.arguments[moving] = std::move(*inner);
  bound.nullable = expr.function->returns_null;
  // Stacked views would otherwise deepen a bound without end.
  if (depth_of(bound) > kMaxExpressionDepth) return std::nullopt;
  return bound;
}

std::optional<Expr> bound_of(uint32_t column, const std::vector<plan::Frontier>& frontiers) {
  const auto found = std::ranges::find(frontiers, column, &plan::Frontier::column);
  return found == frontiers.end() ? std::nullopt : std::optional(found->bound);
}

std::optional<Expr> lesser_bound(std::optional<Expr> one, std::optional<Expr> other) {
  if (!one || !other || one->type.id != other->type.id) return std::nullopt;
  if (one == other) return one;
  // Joins of joins would otherwise double a bound's size each time.
  if (size_of(*one) + size_of(*other) > kMaxExpressionDepth) return std::nullopt;
  const Type type = one->type;
  SharedValues both(list_of(std::move(*one), std::move(*other)));
  Expr choice = compound(Expr::Kind::Case, type, {call("<", {both[0], both[1]}), both[0], both[1]});
  return std::move(both).around(std::move(choice));
}

bool is_time_shift(const Expr& expr) {
  if (!is_call(expr, "+") || expr.function->parameters.size() != 2 || !is_timestamp(expr.arguments[0].type.id))
    return false;
  const Expr& shift = expr.arguments[1];
  return is_constant(shift) && shift.type.id == TypeId::Interval && !has_months(shift) &&
         shift.value.as<Interval>().days == 0;
}

std::optional<plan::Frontier> choose_frontier(const plan::Node& node, size_t column_count, Grain grain) {
  const plan::Frontier* best = nullptr;
  int best_rank = 0;
  for (const plan::Frontier& frontier : node.properties.frontiers) {
    if (frontier.column >= column_count || node.schema[frontier.column].nullable) continue;
    const int rank = count_moves(frontier.bound) * (grain == Grain::Finest ? 1 : -1);
    if (best != nullptr && rank <= best_rank) continue;
    best = &frontier;
    best_rank = rank;
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

}  // namespace freshet::planner
