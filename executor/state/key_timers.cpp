#include "executor/state/key_timers.h"

#include <cstring>
#include <string>

namespace freshet {
namespace {

int64_t time_of(std::string_view entry) {
  int64_t time = 0;
  std::memcpy(&time, entry.data() + entry.size() - sizeof time, sizeof time);
  return time;
}

}  // namespace

KeyTimers::KeyTimers(FlowContext& context) : by_key_(context.crew), by_time_(context.crew) {
  context.state.push_back(&by_key_);
  context.state.push_back(&by_time_.table());
}

void KeyTimers::set(const Worker& worker, Shard shard, std::string_view key, int64_t time) {
  std::string entry(key);
  entry.append(reinterpret_cast<const char*>(&time), sizeof time);
  if (const auto old = by_key_.part(worker).seek(key); old.valid() && old.entry().key.starts_with(key)) {
    if (old.entry().key == entry) return;
    cancel(worker, key);
  }
  by_key_.add(worker, shard, entry, 1);
  by_time_.add(worker, shard, time, key, 1);
}

void KeyTimers::set_no_later(const Worker& worker, Shard shard, std::string_view key, int64_t time) {
  const OrderedTable::Cursor old = by_key_.part(worker).seek(key);
  if (old.valid() && old.entry().key.starts_with(key) && time_of(old.entry().key) <= time) return;
  set(worker, shard, key, time);
}

void KeyTimers::cancel(const Worker& worker, std::string_view key) {
  const OrderedTable::Cursor timer = by_key_.part(worker).seek(key);
  if (!timer.valid() || !timer.entry().key.starts_with(key)) return;
  by_time_.add(worker, timer.entry().shard, time_of(timer.entry().key), key, -1);
  by_key_.erase_prefix(worker, key);
}

void KeyTimers::take_due(int64_t bound, const Visit& visit, const std::function<void(Worker&)>& done) {
  by_time_.take_due(
      bound,
      [&](Worker& worker, const OrderedTable::Entry& timer) {
        by_key_.erase_prefix(worker, timer.key);
        visit(worker, timer.shard, timer.key);
      },
      done);
}

}  // namespace freshet
