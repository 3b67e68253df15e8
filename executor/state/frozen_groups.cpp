// An entry of `records_` is the name, the packed time at which it is due, and the record. One of `timers_` is that time
// in its ordered form and the name, weighted by the name's groups.

#include "executor/state/frozen_groups.h"

#include <vector>

#include "common/batch.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

StateId timers_id(StateId records) {
  constexpr uint32_t kBeyondAllTables = uint32_t{1} << 31;
  return {records.relation, records.table | kBeyondAllTables};
}

std::string timer_of(int64_t due, std::string_view name) {
  std::string timer;
  append_ordered(timer, Layout::Int64, &due);
  return timer += name;
}

}  // namespace

void FrozenGroups::add(const Worker& worker, Shard shard, std::string_view name, std::optional<int64_t> due,
                       std::string_view record) {
  thread_local std::string entry;
  append_packed(entry = name, Layout::Int64, due ? &*due : nullptr);
  records_.part(worker).add(entry += record, 1, shard);
  if (due) timers_.part(worker).add(timer_of(*due, name), 1, shard);
}

void FrozenGroups::take(const Worker& worker, std::span<const std::string> names,
                        const std::function<void(size_t, std::string_view)>& visit) {
  OrderedTable& records = records_.part(worker);
  std::string entry;
  for (size_t i = 0; i < names.size(); ++i) {
    records.fetch_ahead(names, i, std::identity());
    const std::string_view name = names[i];
    const auto is_named = [&](const auto& cursor) { return cursor.valid() && cursor.entry().key.starts_with(name); };
    for (bool more = true; more;) {
      OrderedTable::Cursor cursor = records.seek(name);
      if (!is_named(cursor)) break;
      const Shard shard = cursor.entry().shard;
      entry = cursor.entry().key;
      cursor.next();
      more = is_named(cursor);
      cursor = {};
      records.add(entry, -1, shard);
      std::string_view record = std::string_view(entry).substr(name.size());
      if (int64_t due = 0; read_packed(record, Layout::Int64, &due)) {
        timers_.part(worker).add(timer_of(due, name), -1, shard);
      }
      visit(i, record);
    }
  }
}

bool FrozenGroups::has_due(const Worker& worker, int64_t before) {
  const OrderedTable::Cursor first = timers_.part(worker).seek({});
  return first.valid() && (before == kTimeInfinity || first.entry().key < timer_of(before, {}));
}

bool FrozenGroups::take_due(const Worker& worker, int64_t before, const Visit& visit) {
  const std::string limit = timer_of(before, {});
  std::vector<std::string> names;
  size_t groups = 0;
  for (auto timer = timers_.part(worker).seek({}); timer.valid() && groups < Batch::kTargetRows; timer.next()) {
    std::string_view name = timer.entry().key;
    if (before != kTimeInfinity && name >= limit) break;
    skip_ordered(name, Layout::Int64);
    names.emplace_back(name);
    groups += static_cast<size_t>(timer.entry().weight);
  }
  take(worker, names, [&](size_t /*index*/, std::string_view record) { visit(record); });
  return !names.empty();
}

void FrozenGroups::save(StateId id, Checkpoint& checkpoint) {
  records_.save(id, checkpoint);
  timers_.save(timers_id(id), checkpoint);
}

void FrozenGroups::load(StateId id, CheckpointStore& store) {
  records_.load(id, store);
  timers_.load(timers_id(id), store);
}

}  // namespace freshet
