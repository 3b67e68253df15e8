#include "planner/windows/windowing.h"

#include <algorithm>
#include <numeric>

#include "plan/window_grid.h"

namespace freshet::planner {
namespace {

using plan::Windowing;

constexpr int64_t kWindowTimeLag = 1'000;

/// Tells `windowing` of its input. Gives the frontiers of window_start, which is column `start`, and of window_end.
std::vector<plan::Frontier> follow_input(Windowing& windowing, const Node& input, uint32_t start, Lifetime lifetime) {
  windowing.complete = lifetime == Lifetime::Once;
  windowing.frontier.reset();
  const auto found = std::ranges::find(input.properties.frontiers, windowing.time, &plan::Frontier::column);
  if (found == input.properties.frontiers.end()) return {};
  windowing.frontier = *found;
  const Expr& bound = found->bound;
  // An open session may have begun at any time, and a row exactly at its end still joins it.
  if (windowing.kind == Windowing::Kind::Session) return {{start + 1, bound}};
  if (depth_of(bound) >= kMaxExpressionDepth) return {};
  return {{start + 1, first_window_end(windowing, bound)}, {start, first_window_start(windowing, bound)}};
}

plan::Properties derive(plan::Windows& op, const Node& input, Lifetime lifetime) {
  const auto start = static_cast<uint32_t>(input.schema.size());
  const bool sessions = op.windowing.kind == Windowing::Kind::Session;
  plan::Properties result{.append_only = input.properties.append_only && !sessions,
                          .keys = input.properties.keys,
                          .frontiers = follow_input(op.windowing, input, start, lifetime)};
  for (const plan::Frontier& frontier : input.properties.frontiers) {
    if (!sessions || std::ranges::count(op.partition, frontier.column) > 0) result.frontiers.push_back(frontier);
  }
  if (sessions) return result;
  for (std::vector<uint32_t>& key : result.keys) key.insert(key.end(), {start, start + 1});
  return result;
}

plan::Properties derive(plan::WindowAggregate& op, const Node& input, Lifetime lifetime) {
  op.final_only |= lifetime == Lifetime::Once;
  std::vector<uint32_t> key(op.key_count + 2);
  std::iota(key.begin(), key.end(), 0);
  plan::Properties result{.append_only = op.final_only,
                          .keys = {std::move(key)},
                          .frontiers = follow_input(op.windowing, input, op.key_count, lifetime)};
  for (const plan::Frontier& frontier : input.properties.frontiers) {
    if (!op.final_only && frontier.column < op.key_count) result.frontiers.push_back(frontier);
  }
  return result;
}

Node with_schema(Node input, decltype(Node::op) op) {
  Node node{.op = std::move(op), .inputs = list_of(std::move(input))};
  node.schema = window_schema(node);
  return node;
}

}  // namespace

Node windows(Node input, Windowing windowing, std::vector<uint32_t> partition) {
  return with_schema(std::move(input), plan::Windows{std::move(windowing), std::move(partition)});
}

Node window_aggregate(Node input, plan::WindowAggregate op) { return with_schema(std::move(input), std::move(op)); }

Schema window_schema(const Node& node) {
  const Schema& input = node.inputs[0].schema;
  const auto* grouping = as<plan::WindowAggregate>(node);
  const Windowing& windowing = grouping != nullptr ? grouping->windowing : as<plan::Windows>(node)->windowing;
  Schema schema(input.begin(), grouping != nullptr ? input.begin() + grouping->key_count : input.end());
  for (const char* name : {"window_start", "window_end"}) {
    schema.push_back({.name = name, .type = input[windowing.time].type.id, .nullable = false});
  }
  if (grouping == nullptr) return schema;
  for (const plan::AggregateCall& call : grouping->calls) schema.push_back(result_of(call, input));
  return schema;
}

plan::Properties derive_window_properties(Node& node, Lifetime lifetime) {
  if (auto* op = as<plan::Windows>(node)) return derive(*op, node.inputs[0], lifetime);
  return derive(*as<plan::WindowAggregate>(node), node.inputs[0], lifetime);
}

Expr first_window_start(const Windowing& windowing, Expr time) {
  return plan::call_on_grid("$first_window_start", windowing, std::move(time));
}

Expr first_window_end(const Windowing& windowing, Expr time) {
  return plan::call_on_grid("$first_window_end", windowing, std::move(time));
}

Expr window_time(Expr end) {
  const Value lag = Value::of(TypeId::Interval, Interval{.micros = -kWindowTimeLag});
  return call("+", list_of(std::move(end), Expr::constant(lag)));
}

}  // namespace freshet::planner
