#include "executor/state/idle_keys.h"

#include <algorithm>
#include <utility>

namespace freshet {

IdleKeys::IdleKeys(FlowContext& context)
    : crew_(context.crew), ttl_(*context.state_ttl), touched_(context.crew), timers_(context) {}

void IdleKeys::forget(const Worker& worker, std::string_view key) {
  touched_.erase_prefix(worker, key);
  timers_.cancel(worker, key);
}

void IdleKeys::take_idle(const Step& step, const KeyTimers::Visit& visit, const std::function<void(Worker&)>& done) {
  const int64_t now = step.clock();
  const int64_t ttl = std::max<int64_t>(ttl_, 1);
  touched_.deliver();
  crew_.each(touched_.size(), [&](const Worker& worker) {
    const OrderedTable keys = std::move(touched_.part(worker));
    for (OrderedTable::Cursor key = keys.seek({}); key.valid(); key.next()) {
      timers_.set(worker, key.entry().shard, key.entry().key, now);
    }
  });
  // Rows of this epoch that are still to come may touch any key.
  if (step.last) timers_.take_due(std::max(now, kTimeMinusInfinity + ttl) - ttl + 1, visit, done);
}

}  // namespace freshet
