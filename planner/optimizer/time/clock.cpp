#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/conditions/shifts.h"
#include "planner/optimizer/conditions/terms.h"
#include "planner/optimizer/properties/frontiers.h"
#include "planner/optimizer/time/rewrites.h"

namespace freshet::planner {
namespace {

bool reads_clock(const Expr& expr) { return is_call(expr, "now") || std::ranges::any_of(expr.arguments, reads_clock); }

Error misplaced_clock() {
  return unsupported("this use of now() in a view",
                     "A view can compare a time of the row with now() plus or minus an interval, in a condition that "
                     "AND joins to the rest of WHERE. Otherwise use now() in the SELECT that reads the view.");
}

/// `ts > now() - INTERVAL '1' HOUR` holds until `ts + INTERVAL '1' HOUR`. This gives the moment at which `clock`,
/// which reads now(), equals `value`.
Expr moment_of(const Expr& clock, Expr value) {
  if (is_call(clock, "now")) return value;
  if (const std::optional<Shift> shift = as_shift(clock)) {
    if (shift->is_exact()) return moment_of(*shift->time, shifted(std::move(value), -shift->least));
    throw unsupported("moving now() by months, or by days outside UTC, in a view",
                      "Their length varies. Give the interval in hours, or move the row's time instead.");
  }
  if (!is_call(clock, "$cast") || !is_timestamp(clock.type.id) || !is_timestamp(clock.arguments[0].type.id)) {
    throw misplaced_clock();
  }
  if (follows_clock_changes(clock)) {
    throw unsupported("the local time outside UTC in a view", "It can go backwards. Compare with now() itself.");
  }
  return moment_of(clock.arguments[0], convert(std::move(value), clock.arguments[0].type.id));
}

/// The greater or lesser of two times, or NULL if one is.
Expr choose(std::string_view symbol, Expr one, Expr other) {
  const Type type = one.type.id;
  SharedValues both(list_of(std::move(one), std::move(other)));
  const Expr first_wins = call(symbol, {both[0], both[1]});
  Expr choice = compound(Expr::Kind::Case, type, {first_wins, both[0], negate(first_wins), both[1], null_of(type)});
  return std::move(both).around(std::move(choice));
}

/// When a row passes a filter.
struct Period {
  std::optional<Expr> from;
  std::optional<Expr> until;

  void narrow(Expr term) {
    separate_times(term);
    std::optional<Comparison> test = as_comparison(term);
    if (test && !reads_clock(*test->left)) test = test->mirrored();
    if (!test || test->kind == Comparison::Kind::NotDistinct || reads_clock(*test->right)) throw misplaced_clock();
    const Expr moment = moment_of(*test->left, *test->right);
    if (!test->left_is_less()) add(from, ">", shifted(moment, test->is_strict() ? 1 : 0));
    if (test->left_is_less() || test->is_equality()) add(until, "<", shifted(moment, test->is_strict() ? 0 : 1));
  }

  static void add(std::optional<Expr>& edge, std::string_view tighter, Expr moment) {
    edge = edge ? choose(tighter, std::move(*edge), std::move(moment)) : std::move(moment);
    check_complexity(*edge);
  }
};

/// A join keeps every row of a stream that it pairs with a table, unless the clock has taken them away before it.
/// Moves a term that reads one side there, and says whether it did.
bool move_below_join(Node& node, Expr& term) {
  const auto* op = as<plan::Join>(node);
  if (op == nullptr || op->kind == plan::Join::Kind::Full || needs_guard(term)) return false;
  const size_t width = node.inputs[0].schema.size();
  const size_t side = reads_within(term, 0, width) ? 0 : 1;
  if (side == 1 && (op->kind != plan::Join::Kind::Inner || !reads_within(term, width, node.schema.size())))
    return false;
  // Between two streams, their event times may free both sides.
  if (!node.inputs[1 - side].properties.frontiers.empty()) return false;
  Node& input = node.inputs[side];
  term = shifted_down(std::move(term), side * width);
  if (auto* selection = as<plan::Filter>(input)) {
    selection->condition = conjunction(list_of(std::move(selection->condition), std::move(term)));
  } else {
    input = filter(std::move(input), std::move(term));
  }
  return true;
}

void move_below_joins(Node& node) {
  if (auto* selection = as<plan::Filter>(node); selection != nullptr && reads_clock(selection->condition)) {
    std::vector<Expr> rest;
    for (Expr& term : terms_of(std::move(selection->condition))) {
      if (!reads_clock(term) || !move_below_join(node.inputs[0], term)) rest.push_back(std::move(term));
    }
    selection->condition = conjunction(std::move(rest));
  }
  for (Node& input : node.inputs) move_below_joins(input);
}

void use_clock_filter(Node& node) {
  auto* selection = as<plan::Filter>(node);
  if (selection == nullptr || !reads_clock(selection->condition)) return;
  Period period;
  std::vector<Expr> others;
  for (Expr& term : terms_of(std::move(selection->condition))) {
    if (reads_clock(term)) {
      period.narrow(std::move(term));
    } else {
      others.push_back(std::move(term));
    }
  }
  const size_t width = node.schema.size();
  std::vector<Expr> moments;
  const auto column_for = [&](std::optional<Expr>& moment) -> std::optional<uint32_t> {
    if (!moment) return std::nullopt;
    moments.push_back(std::move(*moment));
    return width + moments.size() - 1;
  };
  const plan::ClockFilter op{column_for(period.from), column_for(period.until)};
  Node rows = append_columns(filter(std::move(node.inputs[0]), conjunction(std::move(others))), std::move(moments));
  node = first_columns(on_top(std::move(rows), op), width);
}

}  // namespace

void use_clock_filters(Node& root) {
  move_below_joins(root);
  bottom_up(root, use_clock_filter);
  bottom_up(root, [](Node& node) {
    for_each_expression(node, [](const Expr& expr) {
      if (reads_clock(expr)) throw misplaced_clock();
    });
  });
}

}  // namespace freshet::planner
