#include "executor/operators/hold.h"

#include "executor/operators/held_rows.h"

namespace freshet {
namespace {

class Hold : public Operator {
 public:
  Hold(FlowContext& context, const plan::Node& node, Receiver& next)
      : plan_(std::get<plan::Hold>(node.op)), next_(next), held_(context, node.schema) {}

  void push(Worker& worker, const Batch& batch) override { held_.hold(worker, batch, plan_.frontier.column); }

  void finish(const Step& step) override {
    const bool final = plan_.until == plan::Hold::Until::Horizon;
    held_.release(step.bound(plan_.frontier, final ? &Progress::horizon : &Progress::watermark),
                  [&](Worker& worker, const Batch& rows) { next_.push(worker, rows); });
  }

 private:
  const plan::Hold& plan_;
  Receiver& next_;
  HeldRows held_;
};

}  // namespace

std::unique_ptr<Operator> make_hold(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<Hold>(context, node, next);
}

}  // namespace freshet
