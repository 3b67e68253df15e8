#include "executor/operators/join/residual.h"

#include <algorithm>
#include <numeric>

#include "common/ordering.h"
#include "executor/operators/join/side.h"
#include "executor/rows.h"

namespace freshet::join {
namespace {

std::span<uint32_t> test_range(const plan::Join::Range& range, const Batch& pairs, std::span<uint32_t> places) {
  const Column& less = pairs.columns[range.left_is_less ? range.left : range.right];
  const Column& greater = pairs.columns[range.left_is_less ? range.right : range.left];
  size_t kept = 0;
  with_layout(less.type.layout(), [&]<class T>() {
    for (const uint32_t place : places) {
      const int order = compare(less.as<T>()[place], greater.as<T>()[place]);
      if (order < 0 || (order == 0 && range.or_equal)) places[kept++] = place;
    }
  });
  return places.first(kept);
}

}  // namespace

Residual::Residual(FlowContext& context, const plan::Node& node)
    : context_(context), wanted_(node.inputs[kLeft].schema.size() + node.inputs[kRight].schema.size()) {
  const plan::Join join = join_of(node);
  for (plan::Join::Range range : join.ranges) {
    if (range.left == join.ranges.front().left && range.right == join.ranges.front().right) continue;
    range.right += node.inputs[kLeft].schema.size();
    wanted_[range.left] = wanted_[range.right] = true;
    ranges_.push_back(range);
  }
  if (join.condition) compile(context, node, *join.condition);
}

void Residual::compile(FlowContext& context, const plan::Node& node, plan::Expr condition) {
  const Schema& left = node.inputs[kLeft].schema;
  const Schema& right = node.inputs[kRight].schema;
  Schema input;
  plan::walk(condition, [&](plan::Expr& expr) {
    if (expr.kind != plan::Expr::Kind::Column) return;
    const uint32_t column = expr.index;
    expr.index = std::ranges::find(arguments_, column) - arguments_.begin();
    if (expr.index < arguments_.size()) return;
    arguments_.push_back(column);
    wanted_[column] = true;
    input.push_back(column < left.size() ? left[column] : right[column - left.size()]);
  });
  input.push_back({.type = TypeId::Int32, .nullable = false});
  std::vector<codegen::Stage> stages{plan::Filter{std::move(condition)},
                                     plan::Project{{plan::Expr::column(arguments_.size(), input.back())}}};
  pipeline_.emplace(std::move(input), std::move(stages), context.parameters);
  kernel_ = &context.kernel(pipeline_->shape());
}

std::span<uint32_t> Residual::select(Worker& worker, const Batch& pairs, Arena& arena) const {
  std::span places(arena.allocate<uint32_t>(pairs.size), pairs.size);
  std::iota(places.begin(), places.end(), 0);
  for (const plan::Join::Range& range : ranges_) places = test_range(range, pairs, places);
  return kernel_ == nullptr || places.empty() ? places : test_condition(worker, pairs, places, arena);
}

std::span<uint32_t> Residual::test_condition(Worker& worker, const Batch& pairs, std::span<uint32_t> places,
                                             Arena& arena) const {
  Batch arguments = pairs.pick_columns(arguments_);
  if (places.size() < pairs.size) arguments = arguments.pick_rows(places, arena);
  Batch input = arguments;
  input.columns.push_back({places.data(), nullptr, TypeId::Int32});
  const Column output{arena.allocate<uint32_t>(input.size), nullptr, TypeId::Int32};

  CallContext calls{.arena = &arena, .now = context_.now};
  codegen::Frame frame = pipeline_->frame(calls, input);
  frame.output = &output;
  frame.output_weights = arena.allocate<int64_t>(input.size);
  context_.run(worker, *kernel_, frame, input.size, [&](size_t row) { return describe_row(arguments, row); });
  return {output.as<uint32_t>(), frame.output_size};
}

}  // namespace freshet::join
