#include "executor/dataflow.h"

#include <utility>

#include "common/overloaded.h"
#include "executor/meters/flow_meters.h"
#include "executor/meters/probe.h"
#include "executor/operators/join/view_join.h"
#include "executor/operators/transform.h"
#include "executor/operators/unary.h"
#include "executor/operators/values.h"
#include "executor/patterns/match.h"
#include "executor/rows.h"
#include "executor/time/joins/lookup_join.h"
#include "executor/time/joins/temporal_join.h"

namespace freshet {
namespace {

class FanOut : public Operator {
 public:
  explicit FanOut(std::vector<Receiver*> receivers) : receivers_(std::move(receivers)) {}

  void push(Worker& worker, const Batch& batch) override {
    for (Receiver* receiver : receivers_) receiver->push(worker, batch);
  }

 private:
  std::vector<Receiver*> receivers_;
};

/// `source` feeds the node, or a run of nodes that is fused into it.
std::optional<Guard> guard_of(const plan::Node& node, const plan::Node& source) {
  const plan::Node* first = &node;
  while (first->inputs.data() != &source) first = first->inputs.data();
  const auto* filter = std::get_if<plan::Filter>(&first->op);
  const auto* scan = std::get_if<plan::Scan>(&source.op);
  return filter != nullptr && scan != nullptr ? find_guard(filter->condition, *scan) : std::nullopt;
}

}  // namespace

void Dataflow::Inlet::push(Worker& worker, const Batch& batch) const {
  Batch picked{.size = batch.size, .weights = batch.weights};
  picked.columns.reserve(scan->columns.size());
  for (const uint32_t column : scan->columns)
    picked.columns.push_back(batch.columns[scan->place_of(column, batch.columns.size())]);
  receiver->push(worker, picked);
}

Dataflow::Dataflow(FlowContext& context, const plan::Node& root, Receiver& output)
    : context_(context), meters_(std::make_shared<FlowMeters>(root, context.crew.size())) {
  build(root, add(std::make_unique<Probe>(meters_->of(root), meters_->result, output)));
}

void Dataflow::build(const plan::Node& node, Receiver& next) {
  const size_t first_table = context_.state.size();
  const auto join = [&](const auto& make) {
    BinaryOperator& op = add(make(context_, node, next));
    add_stage(op, node, first_table);
    build_input(node, 0, node.inputs[0], op);
    build_input(node, 1, node.inputs[1], op.right());
  };
  const auto unite = [&](const plan::Union&) {
    Receiver& op = add(make_rearrange(first_columns(node.schema.size()), node.schema, next));
    for (size_t i = 0; i < node.inputs.size(); ++i) build_input(node, i, node.inputs[i], op);
  };
  const auto share = [&](const plan::With& with) {
    build_input(node, 1, node.inputs[1], next);
    if (auto readers = readers_.extract(with.id)) {
      build_input(node, 0, node.inputs[0], add(std::make_unique<FanOut>(std::move(readers.mapped()))));
    }
  };
  const auto refer = [&](const plan::Reference& reference) {
    readers_[reference.id].push_back(&add(make_rearrange(reference.columns, node.schema, next)));
  };
  std::visit(Overloaded{[&](const plan::Scan& scan) { inlets_.push_back({&scan, &next}); },
                        [&](const plan::Values&) { constants_.emplace_back(&node, &next); },
                        [&](const plan::Join&) { join(make_view_join); },
                        [&](const plan::TemporalJoin&) { join(make_temporal_join); },
                        [&](const plan::LookupJoin&) { join(make_lookup_join); }, unite, share, refer,
                        [](const plan::Recursive&) {
                          throw unsupported("WITH RECURSIVE in a view", "Run the query as a plain SELECT.");
                        },
                        [&](const auto&) {
                          Unary unary = make_unary(context_, node, next);
                          Operator& op = add(std::move(unary.op));
                          add_stage(op, node, first_table);
                          meters_->fuse(node, *unary.input);
                          build_input(node, 0, *unary.input, op);
                          if (auto guard = guard_of(node, *unary.input)) inlets_.back().guard = guard;
                        }},
             node.op);
}

/// `source` is that input of the node, or what feeds the nodes that are fused into it.
void Dataflow::build_input(const plan::Node& node, size_t side, const plan::Node& source, Receiver& next) {
  KeySampler* sampler = meters_->add_sampler(node, side, source);
  build(source, add(std::make_unique<Probe>(meters_->of(source), meters_->of(node), next, sampler)));
}

void Dataflow::add_stage(Operator& op, const plan::Node& node, size_t first_table) {
  OperatorMeter& meter = meters_->of(node);
  meter.keeps_state = context_.state.size() > first_table;
  stages_.push_back({&op, &meter, first_table, context_.state.size()});
  if (const auto* match = dynamic_cast<const MatchState*>(&op)) matches_.push_back(match);
}

void Dataflow::push_constants() {
  for (const auto& [node, receiver] : constants_) push_values(context_, *node, *receiver);
}

void Dataflow::finish(const Step& step) {
  for (auto stage = stages_.rbegin(); stage != stages_.rend(); ++stage) {
    // One with no state has nothing to finish that would be worth a look at the clock.
    const Charge charge(stage->meter->keeps_state ? stage->meter : Charge::current());
    stage->op->finish(step);
  }
}

uint64_t Dataflow::rows_since_asked() {
  const int64_t rows = meters_->rows_scanned();
  return static_cast<uint64_t>(rows - std::exchange(rows_when_asked_, rows));
}

std::shared_ptr<const FlowMeters> Dataflow::measure() const {
  for (const Stage& stage : stages_) {
    size_t entries = 0;
    size_t bytes = 0;
    for (size_t i = stage.first_table; i < stage.end_table; ++i) {
      entries += context_.state[i]->size();
      bytes += context_.state[i]->bytes();
    }
    stage.meter->entries.set(static_cast<int64_t>(entries));
    stage.meter->bytes.set(static_cast<int64_t>(bytes));
  }
  int64_t waiting = 0;
  for (const MatchState* match : matches_) waiting += match->waiting_keys();
  meters_->partial_matches.set(waiting);
  return meters_;
}

Account& Dataflow::output_account() const { return meters_->result; }

std::vector<bool> wanted_columns(std::span<const Dataflow::Inlet> inlets, size_t count) {
  std::vector<bool> wanted(count);
  for (const Dataflow::Inlet& inlet : inlets) {
    for (const uint32_t column : inlet.scan->columns) wanted[inlet.scan->place_of(column, count)] = true;
  }
  return wanted;
}

}  // namespace freshet
