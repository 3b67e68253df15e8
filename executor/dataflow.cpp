#include "executor/dataflow.h"

#include "common/overloaded.h"
#include "executor/operators/join/view_join.h"
#include "executor/operators/transform.h"
#include "executor/operators/unary.h"
#include "executor/operators/values.h"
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

}  // namespace

void Dataflow::Inlet::push(Worker& worker, const Batch& batch) const {
  Batch picked{.size = batch.size, .weights = batch.weights};
  picked.columns.reserve(scan->columns.size());
  for (const uint32_t column : scan->columns)
    picked.columns.push_back(batch.columns[scan->place_of(column, batch.columns.size())]);
  receiver->push(worker, picked);
}

Dataflow::Dataflow(FlowContext& context, const plan::Node& root, Receiver& output) : context_(context) {
  build(root, output);
}

void Dataflow::build(const plan::Node& node, Receiver& next) {
  const auto join = [&](const auto& make) {
    BinaryOperator& op = add(make(context_, node, next));
    build(node.inputs[0], op);
    build(node.inputs[1], op.right());
  };
  const auto unite = [&](const plan::Union&) {
    Receiver& op = add(make_rearrange(first_columns(node.schema.size()), node.schema, next));
    for (const plan::Node& input : node.inputs) build(input, op);
  };
  const auto share = [&](const plan::With& with) {
    build(node.inputs[1], next);
    if (auto readers = readers_.extract(with.id)) {
      build(node.inputs[0], add(std::make_unique<FanOut>(std::move(readers.mapped()))));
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
                          build(*unary.input, add(std::move(unary.op)));
                        }},
             node.op);
}

void Dataflow::push_constants() {
  for (const auto& [node, receiver] : constants_) push_values(context_, *node, *receiver);
}

void Dataflow::finish(const Step& step) {
  for (auto op = operators_.rbegin(); op != operators_.rend(); ++op) (*op)->finish(step);
}

std::vector<bool> wanted_columns(std::span<const Dataflow::Inlet> inlets, size_t count) {
  std::vector<bool> wanted(count);
  for (const Dataflow::Inlet& inlet : inlets) {
    for (const uint32_t column : inlet.scan->columns) wanted[inlet.scan->place_of(column, count)] = true;
  }
  return wanted;
}

}  // namespace freshet
