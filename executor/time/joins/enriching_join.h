#pragma once

#include <span>

#include "executor/operators/join/changes.h"
#include "executor/operators/join/view_join.h"
#include "executor/time/joins/enrichment.h"

namespace freshet::join {

/// What temporal and lookup joins share: both inputs go to the owners of their keys, where left rows look for partners.
class EnrichingJoin : public BinaryOperator {
 public:
  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    const std::span<const uint32_t> hopeless = left_.changes.send(worker, batch, *scratch);
    if (hopeless.empty() || !left_.side.shows_alone(false)) return;
    next_.push(worker, left_.side.alone(batch.pick_rows(hopeless, *scratch), false, *scratch));
  }

  Receiver& right() override { return right_; }

 protected:
  EnrichingJoin(FlowContext& context, const plan::Node& node, Receiver& next)
      : crew_(context.crew),
        left_(node, kLeft, crew_.size()),
        right_(node, kRight, crew_.size()),
        residual_(context, node),
        next_(next) {}

  const Side& side(size_t input) const { return input == kLeft ? left_.side : right_.side; }
  Enrichment enrichment(Worker& worker) const { return {worker, left_.side, residual_, next_}; }

  /// Calls `body` with each worker and its share of the step's left and right changes.
  void each_share(const auto& body) {
    const size_t changes = left_.changes.size() + right_.changes.size();
    if (changes == 0) return;
    crew_.each(changes,
               [&](Worker& worker) { body(worker, left_.changes.receive(worker), right_.changes.receive(worker)); });
    left_.changes.clear();
    right_.changes.clear();
  }

 private:
  struct Input : Receiver {
    Input(const plan::Node& node, size_t input, size_t workers) : side(node, input), changes(side, workers) {}

    void push(Worker& worker, const Batch& batch) override { changes.send(worker, batch, *Scratch(worker)); }

    Side side;
    Changes changes;
  };

  Crew& crew_;
  Input left_;
  Input right_;
  Residual residual_;
  Receiver& next_;
};

}  // namespace freshet::join
