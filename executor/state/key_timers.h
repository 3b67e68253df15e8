#pragma once

#include <functional>
#include <string_view>

#include "executor/operator.h"
#include "executor/state/timed_rows.h"

namespace freshet {

/// At most one timer for each key. No key may be a prefix of another.
class KeyTimers {
 public:
  using Visit = std::function<void(Worker&, Shard, std::string_view key)>;

  /// Adds two tables to the context's state.
  explicit KeyTimers(FlowContext& context);

  /// These are for the worker that owns the shard.
  void set(const Worker& worker, Shard shard, std::string_view key, int64_t time);
  void set_no_later(const Worker& worker, Shard shard, std::string_view key, int64_t time);
  void cancel(const Worker& worker, std::string_view key);

  /// Removes the timers that are complete at `bound`. Each worker gives its keys to `visit`, which may set a timer
  /// again, and then calls `done`. Called on one thread.
  void take_due(int64_t bound, const Visit& visit, const std::function<void(Worker&)>& done = [](Worker&) {});

 private:
  ShardedRows by_key_;  // The key, and then the time as it lies in memory.
  TimedRows by_time_;
};

}  // namespace freshet
