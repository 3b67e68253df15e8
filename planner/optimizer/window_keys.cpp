#include <algorithm>

#include "planner/optimizer/conditions/shifts.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// `key` as an expression over one of `kept`, if that is another bound of the same window.
std::optional<Expr> from_sibling(const Expr& key, const std::vector<Expr>& kept) {
  const std::optional<int64_t> distance = distance_from_window_start(key);
  for (uint32_t i = 0; distance && i < kept.size(); ++i) {
    const std::optional<int64_t> other = distance_from_window_start(kept[i]);
    if (!other || kept[i].arguments != key.arguments) continue;
    const Value shift = Value::of(TypeId::Interval, Interval{.micros = *distance - *other});
    return call("+", list_of(Expr::column(i, {.type = key.type, .nullable = key.nullable}), Expr::constant(shift)));
  }
  return std::nullopt;
}

void reduce(Node& node) {
  const auto* grouping = as<plan::Aggregate>(node);
  const auto* projection = grouping != nullptr ? as<plan::Project>(node.inputs[0]) : nullptr;
  if (projection == nullptr) return;

  std::vector<Expr> inputs;
  std::vector<Expr> outputs;
  std::vector<std::string> input_names;
  for (uint32_t i = 0; i < grouping->key_count; ++i) {
    if (std::optional<Expr> derived = from_sibling(projection->columns[i], inputs)) {
      outputs.push_back(std::move(*derived));
    } else {
      outputs.push_back(Expr::column(static_cast<uint32_t>(inputs.size()), node.schema[i]));
      inputs.push_back(projection->columns[i]);
      input_names.push_back(node.inputs[0].schema[i].name);
    }
  }
  const auto key_count = static_cast<uint32_t>(inputs.size());
  if (key_count == grouping->key_count) return;

  for_each_input_column(node, [&](uint32_t& column) {
    const Expr& argument = projection->columns[column];
    column = static_cast<uint32_t>(std::ranges::find(inputs, argument) - inputs.begin());
    if (column == inputs.size()) inputs.push_back(argument);
  });
  std::vector<plan::AggregateCall> calls = grouping->calls;
  for (uint32_t i = 0; i < calls.size(); ++i) {
    outputs.push_back(Expr::column(key_count + i, node.schema[grouping->key_count + i]));
  }
  std::vector<std::string> names;
  for (const Field& field : node.schema) names.push_back(field.name);

  Node rows = project(std::move(node.inputs[0].inputs[0]), std::move(inputs), input_names);
  Node groups = aggregate(std::move(rows), key_count, std::move(calls));
  node = project(std::move(groups), std::move(outputs), names);
}

}  // namespace

void reduce_window_keys(Node& root) { bottom_up(root, reduce); }

}  // namespace freshet::planner
