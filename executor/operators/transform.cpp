#include "executor/operators/transform.h"

#include "executor/rows.h"

namespace freshet {
namespace {

class Rearrange : public Operator {
 public:
  Rearrange(std::vector<uint32_t> columns, const Schema& output, Receiver& next)
      : columns_(std::move(columns)), output_(output), next_(next) {}

  void push(Worker& worker, const Batch& batch) override {
    Batch picked = batch.pick_columns(columns_);
    for (size_t i = 0; i < output_.size(); ++i) picked.columns[i].type = output_[i].type;
    next_.push(worker, picked);
  }

  bool satisfied() const override { return next_.satisfied(); }

 private:
  std::vector<uint32_t> columns_;
  const Schema& output_;
  Receiver& next_;
};

class Transform : public Operator {
 public:
  Transform(FlowContext& context, const Schema& input, std::vector<codegen::Stage> stages, const Schema& output,
            Receiver& next)
      : context_(context),
        pipeline_(input, std::move(stages), context.parameters),
        kernel_(context.kernel(pipeline_.shape())),
        output_(output),
        next_(next) {}

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    CallContext calls{.arena = &*scratch, .now = context_.now};
    Batch output = Batch::allocate(output_, batch.size, *scratch);
    if (batch.weights != nullptr) output.weights = scratch->allocate<int64_t>(batch.size);

    codegen::Frame frame = pipeline_.frame(calls, batch);
    frame.output = output.columns.data();
    frame.output_weights = output.weights;
    context_.run(worker, kernel_, frame, batch.size, [&](size_t row) { return describe_row(batch, row); });
    output.size = frame.output_size;
    if (output.size > 0) next_.push(worker, output);
  }

  bool satisfied() const override { return next_.satisfied(); }

 private:
  const FlowContext& context_;
  codegen::Pipeline pipeline_;
  codegen::Kernel& kernel_;
  const Schema& output_;
  Receiver& next_;
};

/// The input column behind each output column, if that is all that the stages do.
std::optional<std::vector<uint32_t>> as_rearrangement(size_t input_columns, std::span<const codegen::Stage> stages) {
  std::vector<uint32_t> columns = first_columns(input_columns);
  for (const codegen::Stage& stage : stages) {
    const auto* project = std::get_if<plan::Project>(&stage);
    if (project == nullptr) return std::nullopt;
    std::vector<uint32_t> picked;
    for (const plan::Expr& column : project->columns) {
      if (column.kind != plan::Expr::Kind::Column) return std::nullopt;
      picked.push_back(columns[column.index]);
    }
    columns = std::move(picked);
  }
  return columns;
}

}  // namespace

std::unique_ptr<Operator> make_rearrange(std::vector<uint32_t> columns, const Schema& output, Receiver& next) {
  return std::make_unique<Rearrange>(std::move(columns), output, next);
}

std::unique_ptr<Operator> make_transform(FlowContext& context, const Schema& input, std::vector<codegen::Stage> stages,
                                         const Schema& output, Receiver& next) {
  if (auto columns = as_rearrangement(input.size(), stages)) {
    return make_rearrange(std::move(*columns), output, next);
  }
  return std::make_unique<Transform>(context, input, std::move(stages), output, next);
}

}  // namespace freshet
