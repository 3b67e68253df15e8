#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "executor/operators/groups/group_values.h"
#include "executor/operators/groups/seen_values.h"

namespace freshet {

/// What the groups of an Aggregate node hold: a fold for each call, and if any is a Collect one more for its error.
codegen::Grouping grouping_of(const plan::Node& node);

/// Whether a fold's result comes from kept values, not from kernels.
inline bool needs_values(const codegen::Fold& fold) {
  return fold.kind == codegen::Fold::Kind::Stored || fold.distinct;
}

/// The calls of an Aggregate node that keep their groups' values: MIN and MAX over input that takes rows back, those
/// with DISTINCT, and collectors.
class KeptCalls {
 public:
  KeptCalls(FlowContext& context, const plan::Node& node, const codegen::Grouping& grouping,
            const codegen::EntryLayout& layout);

  void add(Worker& worker, const Batch& batch);
  void deliver();

  /// Brings the folds of a group up to date. A worker does so for every group that changed, between the two below.
  void update(Worker& worker, codegen::Entry* group);
  void begin_round(const Worker& worker);
  void end_round();  ///< On one thread.

  /// Whether so much waits in memory that there should be a round now.
  bool needs_round() const;

  /// About how many values the next round takes.
  size_t waiting() const;

  /// Why the last update() left the group with no row.
  std::optional<Error> failure(const codegen::Entry* group) const;
  bool can_fail() const { return layout_.folds.size() > plan_.calls.size(); }

  void forget(const Worker& worker, const codegen::Entry* group);

 private:
  /// DISTINCT calls on one value, each perhaps under a condition.
  struct Family {
    Family(FlowContext& context, const codegen::EntryLayout& layout, plan::Expr value)
        : value(std::move(value)), seen(context, layout, this->value.type.layout()) {}

    plan::Expr value;
    SeenValues seen;
    std::array<std::vector<size_t>, SeenValues::kMostColumns> calls;  // By the place of their column.
  };

  void add_to_family(FlowContext& context, const plan::Node& input, size_t call);

  const plan::Aggregate& plan_;
  const codegen::EntryLayout& layout_;
  std::deque<Family> families_;
  std::deque<GroupValues> values_;
  std::vector<std::vector<size_t>> calls_;  // Those that read each of `values_`.
};

}  // namespace freshet
