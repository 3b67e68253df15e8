#pragma once

#include <map>
#include <memory>
#include <vector>

#include "executor/operator.h"

namespace freshet {

/// The operators of a view's plan. The plan, the context and the output outlive it.
/// Operators are made, and so add their state, parents first and inputs from left to right, except that the rows of a
/// With come after their readers.
class Dataflow {
 public:
  /// Where the rows of a Scan go in.
  struct Inlet {
    const plan::Scan* scan = nullptr;
    Receiver* receiver = nullptr;

    /// `batch` has the relation's columns.
    void push(Worker& worker, const Batch& batch) const;
  };

  Dataflow(FlowContext& context, const plan::Node& root, Receiver& output);

  const std::vector<Inlet>& inlets() const { return inlets_; }

  /// Pushes the rows of VALUES. Called once in the life of a view.
  void push_constants();

  void finish(const Step& step);

 private:
  void build(const plan::Node& node, Receiver& next);

  template <class Op>
  Op& add(std::unique_ptr<Op> op) {
    return static_cast<Op&>(*operators_.emplace_back(std::move(op)));
  }

  FlowContext& context_;
  std::vector<std::unique_ptr<Operator>> operators_;  // Each before its inputs.
  std::vector<Inlet> inlets_;
  std::vector<std::pair<const plan::Node*, Receiver*>> constants_;
  std::map<uint32_t, std::vector<Receiver*>> readers_;  // By id, for each With that is being built.
};

/// Which of a relation's `count` columns the inlets read.
std::vector<bool> wanted_columns(std::span<const Dataflow::Inlet> inlets, size_t count);

}  // namespace freshet
