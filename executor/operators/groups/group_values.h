#pragma once

#include <optional>
#include <vector>

#include "codegen/grouping.h"
#include "executor/equal_rows.h"
#include "executor/operator.h"
#include "executor/state/sharded_rows.h"

namespace freshet {

/// Whether equal values are identical.
bool has_one_spelling(Layout layout);

std::string ordered_key_of(const codegen::EntryLayout& layout, const codegen::Entry* group);

/// Which rows of its groups an aggregate call needs kept, and in what order. Calls that agree on this share them.
struct KeptValues {
  std::vector<uint32_t> columns;
  std::vector<plan::SortKey> order;
  std::optional<uint32_t> condition;  ///< Only rows where this is true.
  bool skips_nulls = false;           ///< Only rows whose first column is not NULL.
  bool by_arrival = false;            ///< Ties keep the order in which they came, to a sole worker.
  bool accumulated = false;           ///< For accumulate_distinct().

  bool operator==(const KeptValues&) const = default;
};

/// Values of every group, as SortedRows in the shard of their group, for the calls that a few bytes cannot answer.
class GroupValues {
 public:
  /// With `final_only`, a group's result is asked for once, after all its values have come.
  GroupValues(FlowContext& context, const codegen::EntryLayout& layout, KeptValues kept, const Schema& input,
              bool final_only);

  const KeptValues& kept() const { return kept_; }

  void add(Worker& worker, const Batch& batch, const EqualRows& groups);
  void deliver() { arrivals().deliver(); }

  /// Sets a cell of the group to its least or greatest value.
  void set_extreme(const Worker& worker, codegen::Entry* group, const codegen::Cell& cell, bool greatest);

  /// Sets a cell of the group to the result of a Collect call, or gives its error.
  std::optional<Error> collect(Worker& worker, codegen::Entry* group, const codegen::Cell& cell,
                               const plan::AggregateCall& call);

  /// Calls `add(datum, weight)` for the values that the group has gained or lost. Of equal values, such as 1.0 and
  /// 1.00, the last stands for all. To be called once for each group that changed, between the two below.
  void accumulate_distinct(const Worker& worker, const codegen::Entry* group,
                           const std::function<void(const void*, int64_t)>& add);
  void begin_round(const Worker& worker);
  void end_round() { changes_.clear(); }  ///< On one thread.

  void forget(const Worker& worker, const codegen::Entry* group) { rows_.erase_prefix(worker, prefix(group)); }

 private:
  ShardedRows& arrivals() { return staged_ ? changes_ : rows_; }
  std::string prefix(const codegen::Entry* group) const { return ordered_key_of(layout_, group); }
  const int64_t* weights_to_send(const Batch& batch, const EqualRows& groups, Arena& arena) const;

  const codegen::EntryLayout& layout_;
  KeptValues kept_;
  Schema schema_;
  bool staged_;
  bool has_one_spelling_;  // A row is one value, and equal values are identical.
  ShardedRows rows_;
  ShardedRows changes_;  // If `staged_`: what accumulate_distinct() has yet to see. Empty between epochs.
  int64_t arrived_ = 0;
};

}  // namespace freshet
