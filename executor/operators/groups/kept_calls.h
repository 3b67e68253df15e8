#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "executor/operators/groups/group_values.h"

namespace freshet {

/// What the groups of an Aggregate node hold: a fold for each call, and if any is a Collect one more for its error.
codegen::Grouping grouping_of(const plan::Node& node);

/// Whether a call's result comes from kept values, not from kernels.
bool needs_values(const plan::AggregateCall& call, const plan::Node& input);

/// Kernels merge and finish the state of a DISTINCT call, but must add no row to it. So its fold reads a column of
/// NULLs, which this adds to the stages.
std::vector<codegen::Stage> with_null_column(const plan::Node& node, std::vector<codegen::Stage> stages);

/// The calls of an Aggregate node that keep their groups' values: MIN and MAX over input that takes rows back, those
/// with DISTINCT, and collectors.
class KeptCalls {
 public:
  KeptCalls(FlowContext& context, const plan::Node& node, const codegen::EntryLayout& layout);

  void add(Worker& worker, const Batch& batch);
  void deliver();

  /// Brings the folds of a group up to date. A worker calls end_round() once it has for every group that changed.
  void update(Worker& worker, codegen::Entry* group);
  void end_round(const Worker& worker);

  /// Why the last update() left the group with no row.
  std::optional<Error> failure(const codegen::Entry* group) const;
  bool can_fail() const { return layout_.folds.size() > plan_.calls.size(); }

  void forget(const Worker& worker, const codegen::Entry* group);

 private:
  const plan::Aggregate& plan_;
  const codegen::EntryLayout& layout_;
  std::deque<GroupValues> values_;
  std::vector<std::vector<size_t>> calls_;  // Those that read each of `values_`.
};

}  // namespace freshet
