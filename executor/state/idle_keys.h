#pragma once

#include "executor/state/key_timers.h"

namespace freshet {

/// Finds the keys that have gone untouched for a view's `state_ttl`. No key may be a prefix of another.
class IdleKeys {
 public:
  /// The context has a `state_ttl`. Adds two tables to its state.
  explicit IdleKeys(FlowContext& context);

  /// Any worker may touch any key. The time is that of the next take_idle().
  void touch(const Worker& worker, Shard shard, std::string_view key) { touched_.add(worker, shard, key, 1); }

  /// For a key that has gone by other means. Called by the worker that owns it.
  void forget(const Worker& worker, std::string_view key);

  /// Called on one thread, at least in the last step of each epoch. Each worker gives
  /// its idle keys to `visit`, and then calls `done`. Those keys are forgotten here.
  void take_idle(
      const Step& step, const KeyTimers::Visit& visit, const std::function<void(Worker&)>& done = [](Worker&) {});

 private:
  Crew& crew_;
  const int64_t& ttl_;   // The context's, which ALTER may change.
  ShardedRows touched_;  // Empty between epochs.
  KeyTimers timers_;     // Each at the moment at which its key was last touched.
};

}  // namespace freshet
