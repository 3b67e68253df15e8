#include "planner/binder/grouping.h"

#include <algorithm>

#include "planner/binder/windows.h"

namespace freshet::planner {
namespace {

void check_room(size_t count, std::string_view what, size_t position) {
  if (count < kMaxResultColumns) return;
  throw error_at(position, sqlstate::kTooManyColumns, "a query can have at most {} {}", kMaxResultColumns, what);
}

}  // namespace

size_t Grouping::add_key(Expr key, size_t position) {
  const size_t index = find_key(key);
  if (index < keys_.size()) return index;
  check_room(index, "grouping keys", position);
  keys_.push_back({std::move(key), std::string(set_count_, '1')});
  return index;
}

void Grouping::use_sets(std::span<const KeySet> sets) {
  set_count_ = sets.size();
  written_keys_ = keys_.size();
  for (size_t key = 0; key < keys_.size(); ++key) {
    keys_[key].sets.clear();
    for (const KeySet& set : sets) keys_[key].sets += set[key] ? '1' : '0';
  }
}

Expr Grouping::add_aggregate(AggregateRequest request, size_t position) {
  const auto index = static_cast<uint32_t>(std::ranges::find(aggregates_, request) - aggregates_.begin());
  if (index == aggregates_.size()) {
    check_room(index, "aggregates", position);
    aggregates_.push_back(std::move(request));
  }
  note_reference(kFirstAggregateColumn + index, position);
  return Expr::column(kFirstAggregateColumn + index, aggregates_[index].result());
}

Expr Grouping::add_grouping_call(std::vector<Typed> arguments, size_t position) {
  const auto is_same = [&](const std::vector<Typed>& other) {
    return std::ranges::equal(arguments, other, {}, &Typed::expr, &Typed::expr);
  };
  const auto index = static_cast<uint32_t>(std::ranges::find_if(grouping_calls_, is_same) - grouping_calls_.begin());
  if (index == grouping_calls_.size()) {
    check_room(index, "calls of GROUPING", position);
    grouping_calls_.push_back(std::move(arguments));
  }
  note_reference(kFirstGroupingColumn + index, position);
  return Expr::column(kFirstGroupingColumn + index, {.type = TypeId::Int32, .nullable = false});
}

void Grouping::refuse_calls(const Typed& value, std::string_view clause) const {
  for_each_column(value.expr, [&](const Expr& column) {
    if (column.index < kFirstAggregateColumn) return;
    const size_t position = position_of(column.index, value.position);
    if (column.index >= kFirstWindowColumn) {
      throw error_at(position, sqlstate::kWindowingError, "window functions are not allowed in {}", clause);
    }
    throw error_at(position, sqlstate::kGroupingError, "{} are not allowed in {}",
                   column.index >= kFirstGroupingColumn ? "grouping operations" : "aggregate functions", clause);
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
    const size_t key = find_key(column_of(scope_.row, range.columns[part]));
    return key < keys_.size() && keys_[key].in_every_set();
  });
}

size_t Grouping::find_key(const Expr& value) const {
  return static_cast<size_t>(std::ranges::find(keys_, value, &GroupKey::value) - keys_.begin());
}

Expr Grouping::key_column(size_t key) const {
  const Expr& value = keys_[key].value;
  return Expr::column(static_cast<uint32_t>(aggregates_.size() + 1 + key),
                      {.type = value.type, .nullable = value.nullable || !keys_[key].in_every_set()});
}

/// A bit for each argument, the last one lowest, which is set where the group's set lacks that key.
Expr Grouping::missing_keys(std::span<const Typed> arguments) const {
  const Expr set = Expr::column(static_cast<uint32_t>(aggregates_.size()), {.type = TypeId::Int32, .nullable = false});
  Expr bits = integer(0);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const size_t key = find_key(arguments[i].expr);
    if (key >= written_keys_) {
      throw error_at(arguments[i].position, sqlstate::kGroupingError,
                     "arguments to GROUPING must be grouping expressions of the associated query level");
    }
    Expr bit = compound(Expr::Kind::Case, TypeId::Int32,
                        list_of(keys_[key].in_set(set), integer(0), integer(1 << (arguments.size() - 1 - i))));
    bits = i == 0 ? std::move(bit) : call("+", list_of(std::move(bits), std::move(bit)));
  }
  return bits;
}

void Grouping::regroup(Expr& expr, size_t position) {
  const bool is_column = expr.kind == Expr::Kind::Column;
  if (is_column && expr.index >= kFirstWindowColumn) return;
  if (is_column && expr.index >= kFirstGroupingColumn) {
    expr = missing_keys(grouping_calls_[expr.index - kFirstGroupingColumn]);
    return;
  }
  if (is_column && expr.index >= kFirstAggregateColumn) {
    expr.index -= kFirstAggregateColumn;
    return;
  }
  if (is_leaf(expr) && !is_column) return;

  const size_t key = find_key(expr);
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
    expr = key_column(key);
    return;
  }
  if (is_call(expr, "$group_window")) refuse_ungrouped_window(expr, position);
  // The call inside a Try is not a value of its own, and must stay a call.
  Expr& parent = expr.kind == Expr::Kind::Try ? expr.arguments[0] : expr;
  for (Expr& argument : parent.arguments) regroup(argument, position);
}

void Grouping::regroup_result(Typed& column) {
  const size_t key = find_key(column.expr);
  if (key == keys_.size() || keys_[key].in_every_set()) return regroup(column.expr, column.position);
  column.expr = key_column(key);
}

/// The collector reads it from the group's rows, which have their own values for a key that the set lacks.
void Grouping::check_direct_argument(Typed value) {
  regroup(value.expr, value.position);
  for_each_column(value.expr, [&](const Expr& column) {
    if (keys_[column.index - aggregates_.size() - 1].in_every_set()) return;
    throw unsupported("a direct argument that only some grouping sets have", "Write a constant.").at(value.position);
  });
}

Node Grouping::build(Node input) && {
  for (Typed& argument : direct_arguments_) check_direct_argument(std::move(argument));
  input = apply_group_window(std::move(input), keys_, aggregates_);
  return group_rows(std::move(input), keys_, set_count_, aggregates_);
}

}  // namespace freshet::planner
