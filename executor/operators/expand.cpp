#include "executor/operators/expand.h"

#include <algorithm>
#include <string>
#include <utility>

#include "executor/rows.h"

namespace freshet {
namespace {

/// The calls of an Expand node, run in step for one input row at a time, and a batch of what they have given.
class Expansion {
 public:
  Expansion(const FlowContext& context, Worker& worker, const plan::Expand& plan)
      : plan_(plan), opened_(worker), given_(worker), calls_{.now = context.now}, rows_(plan.calls.size()) {
    for (const plan::Expand::Call& call : plan.calls) arguments_.emplace_back(call.arguments.size());
    start_batch();
  }

  /// Returns false if a call fails.
  bool open(const Batch& input, size_t row) {
    calls_.arena = &*opened_;
    number_ = 0;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const plan::Expand::Call& call = plan_.calls[i];
      rows_[i].reset();
      for (size_t j = 0; j < call.arguments.size(); ++j) arguments_[i][j] = input.columns[call.arguments[j]].at(row);
      if (std::ranges::count(arguments_[i], nullptr) > 0) continue;
      rows_[i] = call.function->open(calls_, arguments_[i].data());
      if (!rows_[i]) return false;
    }
    return true;
  }

  /// Sets a row of the batch. Outcome::Null means that all calls have ended.
  Outcome next(size_t place) {
    calls_.arena = &*given_;
    Outcome result = Outcome::Null;
    for (size_t i = 0; i < rows_.size(); ++i) {
      for (const Column& column : outputs_[i].columns) column.nulls[place] = 0;
      const Outcome outcome = rows_[i] ? rows_[i]->next(calls_, outputs_[i], place) : Outcome::Null;
      if (outcome == Outcome::Failed) return outcome;
      if (outcome == Outcome::Value) {
        result = outcome;
        continue;
      }
      rows_[i].reset();
      for (const Column& column : outputs_[i].columns) column.nulls[place] = 1;
    }
    if (result == Outcome::Value) numbers_.as<int64_t>()[place] = ++number_;
    return result;
  }

  Error take_error() { return *std::exchange(calls_.error, std::nullopt); }

  void append_columns(Batch& batch) const {
    for (const Batch& output : outputs_) {
      batch.columns.insert(batch.columns.end(), output.columns.begin(), output.columns.end());
    }
    if (plan_.ordinality) batch.columns.push_back(numbers_);
  }

  /// Forgets the rows given so far.
  void start_batch() {
    given_->reset();
    outputs_.clear();
    for (const plan::Expand::Call& call : plan_.calls) {
      outputs_.push_back(Batch::allocate(call.function->columns, Batch::kTargetRows, *given_));
    }
    numbers_ = Batch::allocate({{.type = TypeId::Int64}}, Batch::kTargetRows, *given_).columns[0];
  }

 private:
  const plan::Expand& plan_;
  Scratch opened_;
  Scratch given_;
  CallContext calls_;
  std::vector<std::vector<const void*>> arguments_;
  std::vector<std::unique_ptr<SetFunction::Rows>> rows_;  // Null for a call that has ended.
  std::vector<Batch> outputs_;
  Column numbers_;
  int64_t number_ = 0;
};

class Expand : public Operator {
 public:
  Expand(const FlowContext& context, const plan::Node& node, Receiver& next)
      : context_(context), schema_(node.schema), plan_(std::get<plan::Expand>(node.op)), next_(next) {}

  void push(Worker& worker, const Batch& batch) override {
    Expansion expansion(context_, worker, plan_);
    std::vector<uint32_t> origins;  // The input row of each row in the expansion's batch.
    for (uint32_t row = 0; row < batch.size && !next_.satisfied(); ++row) {
      if (std::optional<Error> error = expand(worker, batch, row, expansion, origins)) {
        while (!origins.empty() && origins.back() == row) origins.pop_back();
        context_.on_failure(worker, {std::move(*error), describe_row(batch, row), batch.weight(row)});
      }
    }
    if (!origins.empty()) give(worker, batch, origins, expansion);
  }

  bool satisfied() const override { return next_.satisfied(); }

 private:
  std::optional<Error> expand(Worker& worker, const Batch& batch, uint32_t row, Expansion& expansion,
                              std::vector<uint32_t>& origins) {
    if (!expansion.open(batch, row)) return expansion.take_error();
    // A view leaves out all that a failing row gives, so it must know the row's fate before any of that goes on.
    bool may_give = context_.plain_select;
    while (true) {
      const Outcome outcome = expansion.next(origins.size());
      if (outcome == Outcome::Failed) return expansion.take_error();
      if (outcome == Outcome::Null) return std::nullopt;
      origins.push_back(row);
      if (origins.size() < Batch::kTargetRows) continue;
      if (!std::exchange(may_give, true)) {
        if (std::optional<Error> error = rehearse(worker, batch, row)) return error;
      }
      give(worker, batch, origins, expansion);
      origins.clear();
      expansion.start_batch();
      if (next_.satisfied()) return std::nullopt;
    }
  }

  /// Runs the calls for a row only to see whether they fail.
  std::optional<Error> rehearse(Worker& worker, const Batch& batch, size_t row) const {
    Expansion expansion(context_, worker, plan_);
    if (!expansion.open(batch, row)) return expansion.take_error();
    for (int64_t count = 1; count <= kMaxExpansionInView + 1; ++count) {
      const Outcome outcome = expansion.next(0);
      if (outcome == Outcome::Failed) return expansion.take_error();
      if (outcome == Outcome::Null) return std::nullopt;
      if (count % Batch::kTargetRows == 0) expansion.start_batch();
    }
    return Error(sqlstate::kProgramLimitExceeded, "a set-returning function in a view gives more than " +
                                                      std::to_string(kMaxExpansionInView) + " rows for one row");
  }

  void give(Worker& worker, const Batch& batch, std::span<const uint32_t> origins, const Expansion& expansion) {
    context_.check_cancelled();
    const Scratch scratch(worker);
    Batch output = batch.pick_rows(origins, *scratch);
    expansion.append_columns(output);
    for (size_t i = 0; i < schema_.size(); ++i) output.columns[i].type = schema_[i].type;
    next_.push(worker, output);
  }

  const FlowContext& context_;
  const Schema& schema_;
  const plan::Expand& plan_;
  Receiver& next_;
};

}  // namespace

std::unique_ptr<Operator> make_expand(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<Expand>(context, node, next);
}

}  // namespace freshet
