#include "planner/binder/grouping.h"

#include <algorithm>

namespace freshet::planner {
namespace {

void check_room(size_t count, std::string_view what, size_t position) {
  if (count < kMaxResultColumns) return;
  throw error_at(position, sqlstate::kTooManyColumns, "a query can have at most {} {}", kMaxResultColumns, what);
}

bool can_share_a_plan(const AggregateRequest& a, const AggregateRequest& b) {
  if (a.distinct && b.distinct) return a.argument == b.argument;
  return a.distinct == b.distinct || is_decomposable(a.distinct ? b : a);
}

}  // namespace

void Grouping::add_key(Expr key, size_t position) {
  if (std::ranges::find(keys_, key) != keys_.end()) return;
  check_room(keys_.size(), "grouping keys", position);
  keys_.push_back(std::move(key));
}

Expr Grouping::add_aggregate(AggregateRequest request, size_t position) {
  const Field result{.type = request.result, .nullable = request.name != "count"};
  const auto index = static_cast<size_t>(std::ranges::find(aggregates_, request) - aggregates_.begin());
  if (index == aggregates_.size()) {
    check_room(index, "aggregates", position);
    if (!std::ranges::all_of(aggregates_, [&](const auto& other) { return can_share_a_plan(request, other); })) {
      throw unsupported("this mix of DISTINCT aggregates",
                        "Those of one query must have the same argument and FILTER. Beside them may stand count, sum, "
                        "avg, min and max.")
          .at(position);
    }
    aggregates_.push_back(std::move(request));
  }
  const auto column = static_cast<uint32_t>(scope_.row.size() + index);
  note_reference(column, position);
  return Expr::column(column, result);
}

void Grouping::refuse_aggregates(const Typed& value, std::string_view clause) const {
  plan::walk(value.expr, [&](const Expr& part) {
    if (part.kind != Expr::Kind::Column || part.index < scope_.row.size()) return;
    throw error_at(position_of(part.index, value.position), sqlstate::kGroupingError,
                   "aggregate functions are not allowed in {}", clause);
  });
}

size_t Grouping::position_of(uint32_t column, size_t start) const {
  const auto found = std::ranges::find_if(references_, [&](const Reference& reference) {
    return reference.column == column && reference.position >= start;
  });
  return found == references_.end() ? start : found->position;
}

bool Grouping::is_fixed_by_primary_key(uint32_t column) const {
  const Range& range = scope_.range_of(column);
  if (!range.relation || range.relation->kind != RelationKind::Table || range.relation->has_row_number()) return false;
  return std::ranges::all_of(range.relation->key, [&](uint32_t part) {
    return std::ranges::find(keys_, column_of(scope_.row, range.columns[part])) != keys_.end();
  });
}

void Grouping::regroup(Expr& expr, size_t position) {
  const bool is_column = expr.kind == Expr::Kind::Column;
  if (is_column && expr.index >= scope_.row.size()) {
    expr.index -= static_cast<uint32_t>(scope_.row.size());
    return;
  }
  if (is_leaf(expr) && !is_column) return;

  const auto key = static_cast<size_t>(std::ranges::find(keys_, expr) - keys_.begin());
  if (is_column && key == keys_.size()) {
    if (!is_fixed_by_primary_key(expr.index)) {
      const std::string& range = scope_.range_of(expr.index).name;
      throw error_at(position_of(expr.index, position), sqlstate::kGroupingError,
                     "column \"{}{}{}\" must appear in the GROUP BY clause or be used in an aggregate function", range,
                     range.empty() ? "" : ".", scope_.row[expr.index].name);
    }
    add_key(expr, position);
  }
  if (key < keys_.size()) {
    expr =
        Expr::column(static_cast<uint32_t>(aggregates_.size() + key), {.type = expr.type, .nullable = expr.nullable});
    return;
  }
  // The call inside a Try is not a value of its own, and must stay a call.
  Expr& parent = expr.kind == Expr::Kind::Try ? expr.arguments[0] : expr;
  for (Expr& argument : parent.arguments) regroup(argument, position);
}

Node Grouping::build(Node input) && { return group_rows(std::move(input), std::move(keys_), aggregates_); }

}  // namespace freshet::planner
