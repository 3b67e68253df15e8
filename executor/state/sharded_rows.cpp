#include "executor/state/sharded_rows.h"

#include <utility>

#include "common/archive.h"

namespace freshet {

void ShardedRows::add(const Worker& worker, Shard shard, std::string_view key, int64_t weight) {
  Share& share = shares_[worker.index()];
  const size_t owner = owner_of(shard, shares_.size());
  if (owner == worker.index()) {
    share.rows.add(key, weight, shard);
    return;
  }
  share.outboxes.resize(shares_.size());
  std::string& outbox = share.outboxes[owner];
  put_varint(outbox, shard);
  put_varint(outbox, zigzag(weight));
  put_varint(outbox, key.size());
  outbox += key;
  ++share.in_transit;
}

void ShardedRows::deliver() {
  size_t changes = 0;
  for (Share& share : shares_) changes += std::exchange(share.in_transit, 0);
  if (changes == 0) return;
  crew_.each(changes, [&](const Worker& worker) {
    for (Share& sender : shares_) {
      if (sender.outboxes.empty()) continue;
      const std::string inbox = std::exchange(sender.outboxes[worker.index()], {});
      for (Reader reader(inbox); !reader.at_end();) {
        const auto shard = static_cast<Shard>(reader.varint());
        const int64_t weight = unzigzag(reader.varint());
        part(worker).add(reader.bytes(reader.varint()), weight, shard);
      }
    }
  });
}

size_t ShardedRows::size() const {
  size_t entries = 0;
  for (const Share& share : shares_) entries += share.rows.size();
  return entries;
}

std::vector<OrderedTable> ShardedRows::snapshot() const {
  std::vector<OrderedTable> parts;
  parts.reserve(shares_.size());
  for (const Share& share : shares_) parts.push_back(share.rows);
  return parts;
}

void ShardedRows::clear() {
  for (Share& share : shares_) share.rows = {};
}

void ShardedRows::erase_prefix(const Worker& worker, std::string_view prefix) {
  OrderedTable& rows = part(worker);
  std::string key;
  for (auto cursor = rows.seek(prefix); cursor.valid() && cursor.entry().key.starts_with(prefix);
       cursor = rows.seek(prefix)) {
    const OrderedTable::Entry entry = cursor.entry();
    key = entry.key;
    rows.add(key, -entry.weight, entry.shard);
  }
}

void ShardedRows::save(StateId id, Checkpoint& checkpoint) { checkpoint.ordered.push_back({id, snapshot()}); }

void ShardedRows::load(StateId id, CheckpointStore& store) {
  std::vector<OrderedTable> parts = store.load_ordered(id, shares_.size());
  for (size_t i = 0; i < parts.size(); ++i) shares_[i].rows = std::move(parts[i]);
}

}  // namespace freshet
