#pragma once

#include "catalog/relation.h"
#include "executor/operator.h"
#include "executor/state/timed_rows.h"

namespace freshet {

/// Tells when the rows of a view with a `retention` are to go: that long after they became final.
class RowExpiry {
 public:
  /// Adds its tables to the context's.
  RowExpiry(FlowContext& context, const Relation& view);

  void set_retention(int64_t retention) { retention_ = retention; }

  /// Each row would go in the step in which it comes.
  bool keeps_nothing() const { return retention_ == 0 && frontier_ == nullptr; }

  /// For each change to the view's rows, with the entry and the shard under which it is stored.
  void note(const Worker& worker, Shard shard, std::string_view entry, const Batch& batch, size_t row);

  void clear() {
    open_.table().clear();
    final_.table().clear();
  }

  /// Gives `remove` each entry whose time is up, on the worker that has it.
  void finish(const Step& step, const std::function<void(Worker&, const OrderedTable::Entry&)>& remove);

 private:
  int64_t retention_;
  const plan::Frontier* frontier_ = nullptr;  // Null if rows are final as they come.
  TimedRows open_;
  TimedRows final_;  // Each at the clock's time when it became so.
};

}  // namespace freshet
