#pragma once

#include <mutex>

#include "executor/patterns/match.h"
#include "executor/patterns/testing/plans.h"
#include "executor/rows.h"
#include "storage/testing.h"

namespace freshet::patterns::testing {

/// Runs the operator of a plan, and gathers what it gives.
class Rig : private Receiver {
 public:
  /// In place of a number of workers.
  static constexpr size_t kPlainSelect = 0;

  explicit Rig(const Match& match, size_t workers = 1) : node_{.op = match, .inputs = {{.schema = event_schema()}}} {
    for (const uint32_t column : match.passed) node_.schema.push_back(event_schema()[column]);
    for (const Expr& measure : match.measures) node_.schema.push_back({.type = measure.type});
    start(workers);
  }

  /// Deals the events out among the workers, and then finishes a step.
  void step(std::span<const Event> events, int64_t horizon) {
    const size_t share = std::min(events.size() / crew_->size() + 1, Batch::kTargetRows);
    crew_->each(events.size(), [&](Worker& worker) {
      for (size_t first = worker.index() * share; first < events.size(); first += share * crew_->size()) {
        const Scratch scratch(worker);
        std::vector<Values> rows;
        for (size_t i = first; i < std::min(first + share, events.size()); ++i) rows.push_back(events[i].values());
        operator_->push(worker, Batch::of_rows(event_schema(), rows, *scratch));
      }
    });
    operator_->finish({.progress = [&](RelationId) { return Progress{horizon, horizon}; },
                       .publish = [&](RelationId, Progress progress) { result_horizon = progress.horizon; }});
  }

  /// Saves a checkpoint, and goes on from it with a new operator.
  void restart(CheckpointStore& store, uint32_t relation, size_t workers) {
    Checkpoint checkpoint{.relations = {relation}};
    state().save({relation, 0}, checkpoint);
    store.save(std::move(checkpoint));
    start(workers);
    state().load({relation, 0}, store);
  }

  MatchState& state() { return dynamic_cast<MatchState&>(*context_->state.front()); }

  std::vector<std::string> sorted_rows() const {
    std::vector<std::string> sorted = rows_;
    std::ranges::sort(sorted);
    return sorted;
  }

  std::vector<RowFailure> failures;
  int64_t result_horizon = kTimeMinusInfinity;

 private:
  void start(size_t workers) {
    static codegen::Compiler compiler;
    operator_.reset();
    pool_.emplace(std::max<size_t>(workers, 1));
    crew_.emplace(*pool_);
    context_.emplace(
        FlowContext{.compiler = compiler, .crew = *crew_, .on_failure = [this](Worker&, RowFailure failure) {
                      if (context_->plain_select) throw failure.error;
                      const std::scoped_lock lock(mutex_);
                      failures.push_back(std::move(failure));
                    }});
    context_->plain_select = workers == kPlainSelect;
    operator_ = make_match(*context_, node_, *this);
  }

  void push(Worker& /*worker*/, const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    for (size_t row = 0; row < batch.size; ++row) rows_.push_back(describe_row(batch, row));
  }

  plan::Node node_;
  std::optional<ThreadPool> pool_;
  std::optional<Crew> crew_;
  std::optional<FlowContext> context_;
  std::unique_ptr<Operator> operator_;
  std::mutex mutex_;
  std::vector<std::string> rows_;
};

}  // namespace freshet::patterns::testing
