#include "executor/operators/join/expiry.h"

#include <algorithm>
#include <string>

#include "storage/row_codec.h"

namespace freshet::join {

int64_t final_below(const Step& step, const std::optional<plan::Frontier>& frontier) {
  return frontier ? step.bound(*frontier, &Progress::horizon) : kTimeMinusInfinity;
}

void touch(IdleKeys& idle, const Worker& worker, std::span<const Change> changes) {
  std::string_view key;
  for (const Change& change : changes) {
    if (change.key() != key) idle.touch(worker, change.shard, key = change.key());
  }
}

Expiry::Expiry(FlowContext& context, const Side& side, uint32_t column)
    : crew_(context.crew), side_(side), column_(column), timers_(context.crew) {
  context.state.push_back(&timers_);
}

void Expiry::note(const Worker& worker, const Change& change, int64_t after) {
  if (after != 0 && after != change.weight) return;
  count(worker, {change.entry(), after, change.shard}, change.key().size(), after != 0 ? 1 : -1);
}

void Expiry::cancel(const Worker& worker, const OrderedTable& rows, std::string_view key) {
  for (auto cursor = rows.seek(key); cursor.valid() && cursor.entry().key.starts_with(key); cursor.next()) {
    count(worker, cursor.entry(), key.size(), -1);
  }
}

void Expiry::count(const Worker& worker, const OrderedTable::Entry& entry, size_t key_size, int64_t entries) {
  const std::string_view row = row_of(side_, entry.key, key_size);
  const std::optional<int64_t> time = time_in(side_, row, column_);
  if (!time) return;
  std::string timer;
  append_ordered(timer, Layout::Int64, &*time);
  timer += entry.key.substr(0, entry.key.size() - row.size());
  timers_.part(worker).add(timer, entries, entry.shard);
}

void Expiry::fire(int64_t bound, const Due& due) {
  std::string limit;
  append_ordered(limit, Layout::Int64, &bound);
  const auto is_due = [&](const OrderedTable::Cursor& cursor) {
    return cursor.valid() && (cursor.entry().key < limit || bound == kTimeInfinity);
  };
  size_t work = 0;  // Counted only as far as it decides whether to wake other threads.
  crew_.each(0, [&](const Worker& worker) {
    for (auto cursor = timers_.part(worker).seek({}); work < Batch::kTargetRows && is_due(cursor); cursor.next())
      ++work;
  });
  if (work == 0) return;
  crew_.each(work, [&](const Worker& worker) {
    const OrderedTable before = timers_.part(worker);
    timers_.part(worker).erase({}, bound == kTimeInfinity ? std::string_view() : limit);
    for (auto cursor = before.seek({}); is_due(cursor); cursor.next()) {
      OrderedTable::Entry timer = cursor.entry();
      skip_ordered(timer.key, Layout::Int64);
      due(worker, timer.key);
    }
  });
}

}  // namespace freshet::join
