#pragma once

#include <optional>
#include <vector>

#include "executor/operator.h"

namespace freshet::patterns {

/// A kernel for expressions over slots. Its input columns are just the slots that they read.
class Formula {
 public:
  /// `slots` has a field for every slot.
  Formula(FlowContext& context, const Schema& slots, std::vector<plan::Expr> expressions);

  /// The slot behind each input column.
  const std::vector<uint32_t>& slots() const { return slots_; }
  const Schema& input() const { return input_; }
  const Schema& output() const { return output_; }

  /// Appends the results for the rows from `begin` to `end` to `results`, and returns `end`. Stops early at a row that
  /// fails, and returns that row, with the error in `calls`.
  size_t run(CallContext& calls, const Batch& rows, size_t begin, size_t end, Batch& results) const {
    codegen::Frame frame = pipeline_->frame(calls, rows);
    frame.output = results.columns.data();
    frame.output_size = results.size;
    const size_t stop = kernel_->run(frame, begin, end);
    results.size = frame.output_size;
    return stop;
  }

 private:
  std::vector<uint32_t> slots_;
  Schema input_;
  Schema output_;
  std::optional<codegen::Pipeline> pipeline_;
  codegen::KernelPtr kernel_;
};

/// Runs a formula on one row at a time, reading its inputs where they lie. For one thread.
class SingleRow {
 public:
  explicit SingleRow(const Formula& formula);

  /// `datum_of` gives the datum of a slot, or a null pointer. False if it fails, with the error in `calls`.
  bool run(CallContext& calls, const auto& datum_of) {
    for (size_t i = 0; i < row_.columns.size(); ++i) {
      const void* datum = datum_of(formula_.slots()[i]);
      row_.columns[i].values = const_cast<void*>(datum != nullptr ? datum : &kBlank);
      row_.columns[i].nulls[0] = datum == nullptr ? 1 : 0;
    }
    results_.size = 0;
    return formula_.run(calls, row_, 0, 1, results_) == 1;
  }

  /// One row, whose long text may point into the inputs and the arena of the calls.
  const Batch& results() const { return results_; }

 private:
  static constexpr Decimal kBlank{};  // Kernels may copy the datum of a NULL, and this is the widest.

  const Formula& formula_;
  Arena arena_;
  Batch row_;
  Batch results_;
};

}  // namespace freshet::patterns
