#include "executor/dataflow.h"

#include <algorithm>

#include "common/overloaded.h"
#include "executor/operators/aggregate.h"
#include "executor/operators/hold.h"
#include "executor/operators/sort.h"
#include "executor/operators/transform.h"
#include "plan/evaluate.h"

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

Dataflow::Dataflow(FlowContext& context, const plan::Node& root, Receiver& output) : context_(context) {
  build(root, output);
}

void Dataflow::build(const plan::Node& node, Receiver& next) {
  const auto transform = [&] {
    Run run(node);
    build(*run.source, add(make_transform(context_, run.source->schema, std::move(run.stages), node.schema, next)));
  };
  const auto aggregate = [&] {
    if (fuses_input(node)) {
      Run run(node.inputs[0]);
      build(*run.source, add(make_aggregate(context_, node, run.source->schema, std::move(run.stages), next)));
    } else {
      build(node.inputs[0], add(make_aggregate(context_, node, node.inputs[0].schema, {}, next)));
    }
  };
  std::visit(Overloaded{[&](const plan::Scan& scan) { inlets_.push_back({&scan, &next}); },
                        [&](const plan::Values&) { constants_.emplace_back(&node, &next); },
                        [&](const plan::Filter&) { transform(); }, [&](const plan::Project&) { transform(); },
                        [&](const plan::Aggregate&) { aggregate(); },
                        [&](const plan::Hold&) { build(node.inputs[0], add(make_hold(context_, node, next))); },
                        [&](const plan::Sort&) { build(node.inputs[0], add(make_sort(context_, node, next))); },
                        [](const auto&) { throw unsupported("this operator", "Simplify the query."); }},
             node.op);
}

void Dataflow::push_constants() {
  const plan::Environment environment{.parameters = context_.parameters, .now = context_.now};
  Worker& worker = context_.crew.first();
  for (const auto& [node, receiver] : constants_) {
    const auto& rows = std::get<plan::Values>(node->op).rows;
    for (size_t first = 0; first < rows.size() && !receiver->satisfied(); first += Batch::kTargetRows) {
      const Scratch scratch(worker);
      const Batch batch = Batch::allocate(node->schema, std::min(Batch::kTargetRows, rows.size() - first), *scratch);
      for (size_t row = 0; row < batch.size; ++row) {
        for (size_t i = 0; i < batch.columns.size(); ++i) {
          batch.columns[i].set(row, plan::evaluate(rows[first + row][i], environment).data(), *scratch);
        }
      }
      receiver->push(worker, batch);
    }
  }
}

void Dataflow::finish(const Step& step) {
  for (auto op = operators_.rbegin(); op != operators_.rend(); ++op) (*op)->finish(step);
}

std::vector<bool> wanted_columns(std::span<const Dataflow::Inlet> inlets, size_t count) {
  std::vector<bool> wanted(count);
  for (const Dataflow::Inlet& inlet : inlets) {
    for (const uint32_t column : inlet.scan->columns) wanted[column] = true;
  }
  return wanted;
}

}  // namespace freshet
