#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "executor/operator.h"
#include "executor/operators/join/changes.h"
#include "executor/state/idle_keys.h"
#include "executor/state/sharded_rows.h"

namespace freshet::join {

/// The frontier's bound at the horizon. Without a frontier nothing is final.
int64_t final_below(const Step& step, const std::optional<plan::Frontier>& frontier);

/// Touches the keys of changes that are in order.
void touch(IdleKeys& idle, const Worker& worker, std::span<const Change> changes);

/// Timers that find the entries of a temporal join's side by their time, which is its order column.
///
/// A timer is an ordered time and then the key and the order value of an entry. Its weight counts such entries.
class Expiry {
 public:
  using Due = std::function<void(const Worker& worker, std::string_view prefix)>;

  /// Adds one table to the context's state.
  Expiry(FlowContext& context, const Side& side, uint32_t column);

  /// Notes a change that has left its entry with the weight `after`. An entry whose time is NULL never expires.
  void note(const Worker& worker, const Change& change, int64_t after);

  /// Removes the timers of a key's entries in `rows`, which are about to go by other means.
  void cancel(const Worker& worker, const OrderedTable& rows, std::string_view key);

  /// Removes the timers that `bound` completes, and gives `due` the prefix of each on the worker that owns it.
  void fire(int64_t bound, const Due& due);

 private:
  void count(const Worker& worker, const OrderedTable::Entry& entry, size_t key_size, int64_t entries);

  Crew& crew_;
  const Side& side_;
  uint32_t column_;
  ShardedRows timers_;
};

}  // namespace freshet::join
