#pragma once

#include <map>
#include <memory>
#include <vector>

#include "executor/guard.h"
#include "executor/operator.h"

namespace freshet {

class FlowMeters;
class MatchState;
struct Account;
struct OperatorMeter;

/// The operators of a view's plan. The plan, the context and the output outlive it.
/// Operators are made, and so add their state, parents first and inputs from left to right, except that the rows of a
/// With come after their readers.
class Dataflow {
 public:
  /// Where the rows of a Scan go in.
  struct Inlet {
    const plan::Scan* scan = nullptr;
    Receiver* receiver = nullptr;
    std::optional<Guard> guard;

    /// `batch` has the relation's columns.
    void push(Worker& worker, const Batch& batch) const;
  };

  Dataflow(FlowContext& context, const plan::Node& root, Receiver& output);

  const std::vector<Inlet>& inlets() const { return inlets_; }

  /// Pushes the rows of VALUES. Called once in the life of a view.
  void push_constants();

  void finish(const Step& step);

  /// Between pushes: how many rows the inlets have taken since the last call.
  uint64_t rows_since_asked();

  /// Between epochs: brings the sizes of state in the meters up to date, and gives them.
  std::shared_ptr<const FlowMeters> measure() const;

  /// Pays for what the output does.
  Account& output_account() const;

 private:
  /// The operator of a node that may have work to finish. Its tables are a range of the context's.
  struct Stage {
    Operator* op = nullptr;
    OperatorMeter* meter = nullptr;
    size_t first_table = 0;
    size_t end_table = 0;
  };

  void build(const plan::Node& node, Receiver& next);
  void build_input(const plan::Node& node, size_t side, const plan::Node& source, Receiver& next);

  void add_stage(Operator& op, const plan::Node& node, size_t first_table);

  template <class Op>
  Op& add(std::unique_ptr<Op> op) {
    return static_cast<Op&>(*operators_.emplace_back(std::move(op)));
  }

  FlowContext& context_;
  std::shared_ptr<FlowMeters> meters_;
  std::vector<std::unique_ptr<Operator>> operators_;
  std::vector<Stage> stages_;  // Each before its inputs.
  std::vector<const MatchState*> matches_;
  std::vector<Inlet> inlets_;
  int64_t rows_when_asked_ = 0;
  std::vector<std::pair<const plan::Node*, Receiver*>> constants_;
  std::map<uint32_t, std::vector<Receiver*>> readers_;  // By id, for each With that is being built.
};

/// Which of a relation's `count` columns the inlets read.
std::vector<bool> wanted_columns(std::span<const Dataflow::Inlet> inlets, size_t count);

}  // namespace freshet
