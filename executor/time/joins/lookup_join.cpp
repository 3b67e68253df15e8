#include "executor/time/joins/lookup_join.h"

#include "executor/kept_batches.h"
#include "executor/operators/join/batch_search.h"
#include "executor/operators/join/changes.h"

namespace freshet::join {
namespace {

/// Left rows wait for the right changes of their step, and are then looked up where they are.
class LookupJoin : public BinaryOperator {
 public:
  LookupJoin(FlowContext& context, const plan::Node& node, Receiver& next)
      : crew_(context.crew),
        node_(node),
        left_(node, kLeft),
        right_(node, kRight, crew_.size()),
        residual_(context, node),
        pairing_(context, left_, right_.side, residual_, next),
        waiting_(crew_.size()),
        rows_(crew_) {
    context.state.push_back(&rows_);
  }

  void push(Worker& worker, const Batch& batch) override { waiting_.add(worker, batch); }
  Receiver& right() override { return right_; }

  void finish(const Step& /*step*/) override {
    if (const size_t changes = right_.changes.size(); changes > 0) {
      crew_.each(changes, [&](const Worker& worker) { right_.changes.store(worker, rows_.part(worker)); });
      right_.changes.clear();
    }
    const BatchSearch search(crew_.first(), node_, pairing_, rows_, waiting_.rows());
    crew_.each(waiting_.rows(),
               [&](Worker& worker) { waiting_.take(worker, [&](const Batch& batch) { search.join(worker, batch); }); });
  }

 private:
  Crew& crew_;
  const plan::Node& node_;
  Side left_;
  ExchangedSide right_;
  Residual residual_;
  Pairing pairing_;
  KeptBatches waiting_;
  ShardedRows rows_;
};

}  // namespace
}  // namespace freshet::join

namespace freshet {

std::unique_ptr<BinaryOperator> make_lookup_join(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<join::LookupJoin>(context, node, next);
}

}  // namespace freshet
