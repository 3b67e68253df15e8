#include "executor/operators/repeat.h"

#include "executor/rows.h"

namespace freshet {
namespace {

/// Only the weights change, so the cost does not grow with the count.
class Repeat : public Operator {
 public:
  Repeat(const FlowContext& context, uint32_t count, Receiver& next) : context_(context), count_(count), next_(next) {}

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    Batch repeated{batch.size, batch.columns, scratch->allocate<int64_t>(batch.size)};
    auto* rows = scratch->allocate<uint32_t>(batch.size);
    size_t kept = 0;
    for (uint32_t row = 0; row < batch.size; ++row) {
      const int64_t count = batch.columns[count_].as<int64_t>()[row];
      if (count < 1) continue;
      if (__builtin_mul_overflow(count, batch.weight(row), repeated.weights + row)) {
        context_.on_failure(worker, {too_many_copies(), describe_row(batch, row), batch.weight(row)});
      } else {
        rows[kept++] = row;
      }
    }
    if (kept > 0) next_.push(worker, kept == batch.size ? repeated : repeated.pick_rows({rows, kept}, *scratch));
  }

  bool satisfied() const override { return next_.satisfied(); }

 private:
  const FlowContext& context_;
  uint32_t count_;
  Receiver& next_;
};

}  // namespace

std::unique_ptr<Operator> make_repeat(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<Repeat>(context, std::get<plan::Repeat>(node.op).count, next);
}

}  // namespace freshet
