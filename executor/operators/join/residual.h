#pragma once

#include <optional>
#include <span>
#include <vector>

#include "executor/operator.h"

namespace freshet::join {

/// What is left to test of two rows that a search by keys and ranges has brought together: the ranges that bound no
/// search, and the condition.
class Residual {
 public:
  Residual(FlowContext& context, const plan::Node& node);

  /// Every pair that a search finds is a match.
  bool empty() const { return ranges_.empty() && kernel_ == nullptr; }

  /// The columns that select() reads, among the left and then the right ones.
  const std::vector<bool>& wanted() const { return wanted_; }

  /// The places of the pairs that match, in order. A pair that fails is reported with its weight, and does not match.
  std::span<uint32_t> select(Worker& worker, const Batch& pairs, Arena& arena) const;

 private:
  void compile(FlowContext& context, const plan::Node& node, plan::Expr condition);
  std::span<uint32_t> test_condition(Worker& worker, const Batch& pairs, std::span<uint32_t> places,
                                     Arena& arena) const;

  const FlowContext& context_;
  std::vector<bool> wanted_;
  std::vector<plan::Join::Range> ranges_;  // On the columns of a pair.
  std::vector<uint32_t> arguments_;        // The columns of a pair that the kernel takes, before the pair's place.
  std::optional<codegen::Pipeline> pipeline_;
  codegen::Kernel* kernel_ = nullptr;
};

}  // namespace freshet::join
