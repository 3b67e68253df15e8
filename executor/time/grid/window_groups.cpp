#include "executor/time/grid/window_groups.h"

#include <algorithm>

#include "codegen/runtime.h"

namespace freshet {
namespace {

using codegen::Fold;
using codegen::Shape;

/// The grouped rows are the keys, the slice and then all input columns.
codegen::Grouping grouping_of(const plan::Node& node) {
  const auto& plan = std::get<plan::WindowAggregate>(node.op);
  const Schema& input = node.inputs[0].schema;
  const uint32_t shift = plan.key_count + 1;
  codegen::Grouping grouping;
  for (uint32_t i = 0; i < plan.key_count; ++i) {
    grouping.keys.push_back({.type = input[i].type, .nullable = input[i].nullable});
  }
  grouping.keys.push_back({.type = TypeId::Int64, .nullable = true});

  const bool sessions = plan.windowing.kind == plan::Windowing::Kind::Session;
  for (const Fold::Kind kind : {Fold::Kind::Least, Fold::Kind::Greatest}) {
    grouping.folds.push_back({.kind = sessions ? kind : Fold::Kind::Stored,
                              .argument = shift + plan.windowing.time,
                              .type = node.schema[plan.key_count].type});
  }
  for (const plan::AggregateCall& call : plan.calls) {
    Fold fold{.accumulator = call.accumulator, .type = node.schema[plan.key_count + grouping.folds.size()].type};
    if (call.argument) fold.argument = shift + *call.argument;
    if (call.kind == plan::AggregateCall::Kind::Min) fold.kind = Fold::Kind::Least;
    if (call.kind == plan::AggregateCall::Kind::Max) fold.kind = Fold::Kind::Greatest;
    grouping.folds.push_back(fold);
  }
  return grouping;
}

}  // namespace

WindowGroups::WindowGroups(FlowContext& flow, const plan::Node& node, Receiver& receiver)
    : context(flow),
      plan(std::get<plan::WindowAggregate>(node.op)),
      next(receiver),
      grid(plan::grid_of(plan.windowing)),
      grouping(grouping_of(node)),
      layout(grouping),
      finished(node.schema),
      locate(flow.kernel({.kind = Shape::Kind::Locate, .grouping = grouping})),
      merge(flow.kernel({.kind = Shape::Kind::Merge, .grouping = grouping})),
      finish(flow.kernel({.kind = Shape::Kind::Finish, .grouping = grouping})),
      state(flow.crew, layout, plan.key_count, std::nullopt) {
  finished.insert(finished.begin() + plan.key_count, grouping.keys.back());
}

plan::Project WindowGroups::slicing(const Schema& input) const {
  std::vector<plan::Expr> all;
  for (uint32_t i = 0; i < input.size(); ++i) all.push_back(plan::Expr::column(i, input[i]));
  std::vector<plan::Expr> columns(all.begin(), all.begin() + plan.key_count);
  columns.push_back(plan::call_on_grid("$window_slice", plan.windowing, all[plan.windowing.time]));
  columns.insert(columns.end(), all.begin(), all.end());
  return {std::move(columns)};
}

void WindowGroups::shard_by_keys(Entry* entry) const {
  uint64_t hash = 0;
  for (const codegen::Cell& cell : std::span(layout.keys).first(plan.key_count)) {
    const void* datum = cell.get(entry);
    hash = datum == nullptr ? codegen::runtime::hash_null(hash) : with_layout(cell.type.layout(), [&]<class T>() {
      return codegen::runtime::Datums<T>::hash(hash, datum);
    });
  }
  entry->hash = hash ^ slice_bits(entry);
}

bool WindowGroups::same_keys(const Entry* a, const Entry* b) const {
  return std::ranges::all_of(std::span(layout.keys).first(plan.key_count), [&](const codegen::Cell& cell) {
    const void* one = cell.get(a);
    const void* other = cell.get(b);
    if (one == nullptr || other == nullptr) return one == other;
    return with_layout(cell.type.layout(),
                       [&]<class T>() { return equal(*static_cast<const T*>(one), *static_cast<const T*>(other)); });
  });
}

}  // namespace freshet
