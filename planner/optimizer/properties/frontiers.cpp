#include "planner/optimizer/properties/frontiers.h"

#include <algorithm>

#include "plan/evaluate.h"
#include "planner/optimizer/conditions/shifts.h"

namespace freshet::planner {
namespace {

bool is_constant(const Expr& expr) { return expr.kind == Expr::Kind::Constant && !expr.value.is_null(); }

/// Adding months keeps no order: January 30 at 23:00 and January 31 at 01:00 both go to the last day of February.
bool has_months(const Expr& constant) {
  return constant.type.id == TypeId::Interval && constant.value.as<Interval>().months != 0;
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

/// A constant infinity among the arguments lowers no bound.
std::optional<Expr> bound_of_coalesce(const Expr& expr, const Frontiers& input) {
  std::optional<Expr> bound = bound_of(expr.arguments[0], input);
  for (size_t i = 1; bound && i < expr.arguments.size(); ++i) {
    if (expr.arguments[i] == extreme_of(expr.type.id, true)) break;
    bound = lesser_bound(std::move(bound), bound_of(expr.arguments[i], input));
  }
  return bound;
}

}  // namespace

Expr watermark_of(RelationId id, TypeId type) {
  return {.kind = Expr::Kind::Watermark, .type = type, .nullable = false, .index = id};
}

void add_frontier(Frontiers& frontiers, uint32_t column, std::optional<Expr> bound) {
  if (bound && std::ranges::count(frontiers, column, &plan::Frontier::column) == 0) {
    frontiers.push_back({column, std::move(*bound)});
  }
}

bool follows_clock_changes(const Expr& call) {
  if (!call.function->zoned || call.arguments.back().value == Value::text("UTC")) return false;
  return is_call(call, "$cast") || std::ranges::any_of(call.arguments, [](const Expr& argument) {
           return is_constant(argument) && argument.type.id == TypeId::Interval &&
                  argument.value.as<Interval>().days != 0;
         });
}

std::optional<Expr> bound_of(const Expr& expr, const std::vector<plan::Frontier>& input) {
  if (expr.kind == Expr::Kind::Column) return bound_of(expr.index, input);
  if (expr.kind == Expr::Kind::Coalesce) return bound_of_coalesce(expr, input);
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
  // Of two shifts of one bound, the same one is always the lesser.
  const auto split = [](const Expr& bound) {
    const std::optional<Shift> shift = as_shift(bound);
    return shift && shift->is_exact() ? *shift : Shift{&bound};
  };
  if (const Shift a = split(*one), b = split(*other); *a.time == *b.time) return a.least <= b.least ? one : other;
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

std::optional<plan::Frontier> choose_frontier(const plan::Node& node, const std::vector<uint32_t>& columns,
                                              Grain grain) {
  const plan::Frontier* best = nullptr;
  int best_rank = 0;
  for (const plan::Frontier& frontier : node.properties.frontiers) {
    if (std::ranges::count(columns, frontier.column) == 0 || node.schema[frontier.column].nullable) continue;
    const int rank = count_moves(frontier.bound) * (grain == Grain::Finest ? 1 : -1);
    if (best != nullptr && rank <= best_rank) continue;
    best = &frontier;
    best_rank = rank;
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

std::optional<plan::Frontier> frontier_on(const plan::Node& node, uint32_t column) {
  std::optional<Expr> bound = bound_of(column, node.properties.frontiers);
  if (!bound || node.schema[column].nullable) return std::nullopt;
  return plan::Frontier{column, std::move(*bound)};
}

}  // namespace freshet::planner
