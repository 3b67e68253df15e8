#include "executor/operators/unary.h"

#include <algorithm>

#include "common/overloaded.h"
#include "executor/operators/aggregate.h"
#include "executor/operators/expand.h"
#include "executor/operators/hold.h"
#include "executor/operators/repeat.h"
#include "executor/operators/sort.h"
#include "executor/operators/top_n.h"
#include "executor/operators/transform.h"
#include "executor/operators/window.h"
#include "executor/patterns/match.h"
#include "executor/time/clock_filter.h"
#include "executor/time/window_aggregate.h"
#include "executor/time/windows.h"

namespace freshet {
namespace {

/// The run of filters and projections that ends in a node, which may be empty, and the node that feeds it.
struct Run {
  explicit Run(const plan::Node& last) : source(&last) {
    for (;; source = source->inputs.data()) {
      if (const auto* filter = std::get_if<plan::Filter>(&source->op)) {
        stages.emplace_back(*filter);
      } else if (const auto* project = std::get_if<plan::Project>(&source->op)) {
        stages.emplace_back(*project);
      } else {
        break;
      }
    }
    std::ranges::reverse(stages);
  }

  const plan::Node* source;
  std::vector<codegen::Stage> stages;
};

}  // namespace

Unary make_unary(FlowContext& context, const plan::Node& node, Receiver& next) {
  const plan::Node& input = node.inputs[0];
  const auto transform = [&]() -> Unary {
    Run run(node);
    return {make_transform(context, run.source->schema, std::move(run.stages), node.schema, next), run.source};
  };
  const auto aggregate = [&]() -> Unary {
    if (!fuses_input(node)) return {make_aggregate(context, node, input.schema, {}, next), &input};
    Run run(input);
    return {make_aggregate(context, node, run.source->schema, std::move(run.stages), next), run.source};
  };
  const auto window_aggregate = [&]() -> Unary {
    Run run(input);
    return {make_window_aggregate(context, node, run.source->schema, std::move(run.stages), next), run.source};
  };
  const auto with = [&](const auto& make) { return Unary{make(context, node, next), &input}; };
  return std::visit(
      Overloaded{
          [&](const plan::Filter&) { return transform(); }, [&](const plan::Project&) { return transform(); },
          [&](const plan::Aggregate&) { return aggregate(); }, [&](const plan::Hold&) { return with(make_hold); },
          [&](const plan::Sort&) { return with(make_sort); }, [&](const plan::Repeat&) { return with(make_repeat); },
          [&](const plan::Expand&) { return with(make_expand); },
          [&](const plan::Window&) { return with(make_window); }, [&](const plan::TopN&) { return with(make_top_n); },
          [&](const plan::Windows&) { return with(make_windows); },
          [&](const plan::WindowAggregate&) { return window_aggregate(); },
          [&](const plan::ClockFilter&) { return with(make_clock_filter); },
          [&](const plan::Match&) { return with(make_match); },
          [](const auto&) -> Unary { throw Error(sqlstate::kInternalError, "a node is not unary"); }},
      node.op);
}

}  // namespace freshet
