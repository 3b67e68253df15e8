// An Aggregate over Windows costs a row one update for each window that it lies in. These rewrites bring that to one.

#include <algorithm>
#include <numeric>

#include "functions/registry.h"
#include "planner/algebra/aggregation.h"
#include "planner/windows/windowing.h"

namespace freshet::planner {
namespace {

using plan::AggregateCall;
using plan::Windowing;

/// An Aggregate's input, restated over the columns of the Windows node that it comes from.
struct Windowed {
  Node* node = nullptr;
  std::vector<Expr> columns;
  std::vector<Expr> conditions;

  const plan::Windows& op() const { return *as<plan::Windows>(*node); }
  uint32_t start() const { return static_cast<uint32_t>(node->schema.size() - 2); }

  bool reads(const Expr& expr, bool of_window) const {
    bool found = false;
    for_each_column(expr, [&](const Expr& column) { found |= (column.index >= start()) == of_window; });
    return found;
  }
  bool reads_window(const Expr& expr) const { return reads(expr, true); }
  bool reads_both(const Expr& expr) const { return reads(expr, true) && reads(expr, false); }
};

std::optional<Windowed> trace(Node& node) {
  if (as<plan::Windows>(node) != nullptr) return Windowed{&node, columns_of(node.schema)};
  const auto* projection = as<plan::Project>(node);
  const auto* selection = as<plan::Filter>(node);
  std::optional<Windowed> below = projection != nullptr || selection != nullptr ? trace(node.inputs[0]) : std::nullopt;
  if (!below) return std::nullopt;

  std::vector<Expr> restated = projection != nullptr ? projection->columns : conjuncts(selection->condition);
  for (Expr& expr : restated) {
    size_t size = size_of(expr);
    for_each_column(expr, [&](const Expr& column) { size += size_of(below->columns[column.index]); });
    if (size > kMaxExpressionDepth || is_volatile(expr)) return std::nullopt;
    substitute(expr, below->columns);
  }
  if (projection != nullptr) {
    below->columns = std::move(restated);
  } else {
    below->conditions.insert(below->conditions.end(), restated.begin(), restated.end());
  }
  return below;
}

/// Whether the keys tell every window from the others, and for sessions are otherwise just the partition.
bool groups_by_window(const Windowed& source, std::span<const Expr> keys) {
  const auto has = [&](const Expr& value) { return std::ranges::count(keys, value) > 0; };
  const auto has_column = [&](uint32_t column) {
    return std::ranges::any_of(keys,
                               [&](const Expr& key) { return key.kind == Expr::Kind::Column && key.index == column; });
  };
  const Windowing& windowing = source.op().windowing;
  const bool start = has_column(source.start());
  const bool end =
      has_column(source.start() + 1) || has(window_time(column_of(source.node->schema, source.start() + 1)));
  if (windowing.kind == Windowing::Kind::Cumulate) return end;
  // Where clocks skip, two windows may share one bound.
  if (windowing.kind == Windowing::Kind::Hop) return windowing.time_zone.empty() ? start || end : start && end;

  const std::vector<uint32_t>& partition = source.op().partition;
  return (start || end) && std::ranges::all_of(partition, has_column) &&
         std::ranges::all_of(keys, [&](const Expr& key) {
           return source.reads_window(key) ||
                  (key.kind == Expr::Kind::Column && std::ranges::count(partition, key.index) > 0);
         });
}

bool can_fuse(const plan::Aggregate& op, const Windowed& source) {
  const std::span<const Expr> keys = std::span(source.columns).first(op.key_count);
  const auto reads_both = [&](const Expr& expr) { return source.reads_both(expr); };
  const auto reads_window = [&](const Expr& expr) { return source.reads_window(expr); };
  const auto merges = [&](const AggregateCall& call) {
    if (call.kind == AggregateCall::Kind::Collect || (call.distinct && call.kind == AggregateCall::Kind::Accumulate)) {
      return false;
    }
    return !call.argument || !source.reads_window(source.columns[*call.argument]);
  };
  if (!source.node->inputs[0].properties.append_only || !groups_by_window(source, keys)) return false;
  if (!std::ranges::all_of(op.calls, merges)) return false;
  if (std::ranges::any_of(keys, reads_both) || std::ranges::any_of(source.conditions, reads_both)) return false;
  // Rows that a condition on the window would have kept out must not get to fail.
  if (std::ranges::any_of(source.conditions, reads_window) && std::ranges::any_of(source.columns, plan::can_fail))
    return false;
  // A row that a condition removes still holds its session together.
  const bool sessions = source.op().windowing.kind == Windowing::Kind::Session;
  if (sessions) return std::ranges::all_of(source.conditions, reads_window);
  // With no calls an Aggregate never takes a row back, which a WindowAggregate does not promise.
  return !op.calls.empty() || op.final_only;
}

Node fused(const Node& node, Windowed source) {
  const plan::Aggregate& op = *as<plan::Aggregate>(node);
  std::vector<Expr> results(source.columns.begin(), source.columns.begin() + op.key_count);
  plan::WindowAggregate grouping{.windowing = source.op().windowing, .calls = op.calls, .final_only = op.final_only};
  InputColumns inputs({});
  std::vector<std::optional<uint32_t>> places;
  for (const Expr& key : results) {
    places.push_back(source.reads_window(key) ? std::nullopt : std::optional(inputs.add(key)));
    if (places.back()) grouping.key_count = std::max(grouping.key_count, *places.back() + 1);
  }
  grouping.windowing.time = inputs.add(column_of(source.node->schema, grouping.windowing.time));
  for (AggregateCall& call : grouping.calls) {
    if (call.argument) call.argument = inputs.add(source.columns[*call.argument]);
  }

  const uint32_t start = grouping.key_count;
  const auto over_groups = [&](Expr& expr) {
    for_each_column(expr, [&](Expr& column) { column.index = column.index - source.start() + start; });
  };
  std::vector<Expr> before;
  std::vector<Expr> after;
  for (Expr& condition : source.conditions) (source.reads_window(condition) ? after : before).push_back(condition);
  std::ranges::for_each(after, over_groups);

  Node rows = filter(std::move(source.node->inputs[0]), conjunction(std::move(before)));
  rows = window_aggregate(project(std::move(rows), std::move(inputs).take()), std::move(grouping));
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i]) {
      results[i] = column_of(rows.schema, *places[i]);
    } else {
      over_groups(results[i]);
    }
  }
  for (size_t i = start + 2; i < rows.schema.size(); ++i) results.push_back(column_of(rows.schema, i));
  std::vector<std::string> names;
  for (const Field& field : node.schema) names.push_back(field.name);
  return project(filter(std::move(rows), conjunction(std::move(after))), std::move(results), names);
}

/// Where the calls read only distinct values and count rows, the rows of a slice that agree in all that is read go
/// through the windows as one, with their number as its weight.
void group_by_slice(const plan::Aggregate& op, const Windowed& source) {
  const Windowing& windowing = source.op().windowing;
  const bool fixed = windowing.unit == Windowing::Unit::Microseconds && windowing.time_zone.empty();
  const auto repeats_often = [](const AggregateCall& call) {
    return call.distinct || (call.kind == AggregateCall::Kind::Accumulate && !call.argument);
  };
  if (windowing.kind == Windowing::Kind::Session || !fixed || !std::ranges::all_of(op.calls, repeats_often)) return;

  std::vector<bool> read(source.node->schema.size());
  for (const auto* list : {&source.columns, &source.conditions}) {
    for (const Expr& expr : *list) for_each_column(expr, [&](const Expr& column) { read[column.index] = true; });
  }
  Node& input = source.node->inputs[0];
  if (read[windowing.time]) return;
  std::vector<Expr> columns = columns_of(input.schema);
  for (size_t i = 0; i < columns.size(); ++i) {
    // Equal values of these types may still be told apart, as 1.0 and 1.00 are.
    const TypeId type = columns[i].type.id;
    const bool exact = is_integer(type) || is_string(type) || is_timestamp(type) || type == TypeId::Bool;
    if (read[i] && !exact && type != TypeId::Uuid && type != TypeId::Date) return;
    if (!read[i] && i != windowing.time) columns[i] = null_of(columns[i].type);
  }
  columns[windowing.time] =
      call("$window_start", list_of(std::move(columns[windowing.time]),
                                    bigint(std::gcd(windowing.step, windowing.size)), bigint(windowing.offset)));
  const auto width = static_cast<uint32_t>(columns.size());
  std::vector<AggregateCall> counts;
  if (!std::ranges::all_of(op.calls, &AggregateCall::distinct)) {
    counts.push_back({.accumulator = {find_accumulators("count").front()}});
  }
  Node groups = aggregate(project(std::move(input), std::move(columns)), width, counts);
  if (!counts.empty()) groups = repeat(std::move(groups), width);
  std::vector<Expr> kept = columns_of(groups.schema);
  kept.resize(width);
  input = project(std::move(groups), std::move(kept));
}

}  // namespace

void fuse_window_aggregates(Node& root) {
  for (Node& input : root.inputs) fuse_window_aggregates(input);
  const auto* op = as<plan::Aggregate>(root);
  std::optional<Windowed> source = op != nullptr ? trace(root.inputs[0]) : std::nullopt;
  if (!source) return;
  if (!can_fuse(*op, *source)) return group_by_slice(*op, *source);
  // What is above reads them, if it is windowed too.
  plan::Properties properties{.append_only = op->final_only};
  root = fused(root, std::move(*source));
  root.properties = std::move(properties);
}

}  // namespace freshet::planner
