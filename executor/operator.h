#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "codegen/compiler.h"
#include "executor/crew.h"
#include "executor/state/cache.h"
#include "executor/state/state_table.h"

namespace freshet {

/// How far event time has come in a relation.
struct Progress {
  int64_t watermark = kTimeMinusInfinity;
  int64_t horizon = kTimeMinusInfinity;
};

/// A bounded part of an epoch: first its data is pushed, then operators finish it, inputs first.
struct Step {
  /// It ends the epoch, so nothing may be put off any longer.
  bool last = true;
  std::function<Progress(RelationId)> progress;
  /// In a view: sets what `progress` gives for an id of an operator's own, for the operators and views after it.
  std::function<void(RelationId, Progress)> publish;
  /// The clock, where its progress is held back because rows of earlier times are still to come, as in a backfill.
  std::optional<int64_t> now;

  int64_t clock() const { return now ? *now : progress(plan::kClockId).horizon; }

  /// The frontier's value with each relation at its watermark or at its horizon.
  int64_t bound(const plan::Frontier& frontier, int64_t Progress::* mark) const;
};

/// Whether no change with this time in a frontier's column can still come.
constexpr bool is_complete(int64_t time, int64_t bound) { return time < bound || bound == kTimeInfinity; }

/// Takes changes. Different workers push at the same time.
class Receiver {
 public:
  virtual ~Receiver() = default;

  virtual void push(Worker& worker, const Batch& batch) = 0;

  /// No further row can change the result, as after a LIMIT.
  virtual bool satisfied() const { return false; }
};

class Operator : public Receiver {
 public:
  /// Exchanges what was pushed and gives on what follows from it. Called on one thread, which enlists the crew.
  virtual void finish(const Step& /*step*/) {}
};

/// A row that made an expression fail.
struct RowFailure {
  Error error;
  std::string input;
  int64_t weight = 1;
};

/// What the operators of one dataflow share.
struct FlowContext {
  codegen::Compiler& compiler;
  Crew& crew;
  std::span<const Value> parameters;
  int64_t now = 0;
  std::function<void(Worker&, RowFailure)> on_failure;

  /// A table's place here is its number in checkpoints, so the order in which operators add theirs is data format.
  std::vector<StateTable*> state;
  std::vector<Cache*> caches;
  std::vector<codegen::KernelPtr> kernels;

  /// There is one worker and one step, no weight is negative, and a row that fails throws.
  bool plain_select = false;
  /// Throws if the statement is to stop. Loops whose length the input does not bound call it once a batch.
  std::function<void()> check_cancelled = [] {};

  std::optional<int64_t> state_ttl;  ///< The view's.

  /// The kernel lives as long as this context.
  codegen::Kernel& kernel(codegen::Shape shape) {
    codegen::KernelPtr kernel = compiler.kernel(std::move(shape));
    if (std::ranges::find(kernels, kernel) == kernels.end()) kernels.push_back(kernel);
    return *kernel;
  }

  /// Runs a kernel over the first `rows` rows. Those that fail are left out and reported, as `describe` names them.
  template <class Describe>
  void run(Worker& worker, codegen::Kernel& kernel, codegen::Frame& frame, size_t rows,
           const Describe& describe) const {
    for (size_t row = kernel.run(frame, 0, rows); row < rows; row = kernel.run(frame, row + 1, rows)) {
      Error error = *std::exchange(frame.context->error, std::nullopt);
      on_failure(worker, {std::move(error), describe(row), frame.weights != nullptr ? frame.weights[row] : 1});
    }
  }
};

}  // namespace freshet
