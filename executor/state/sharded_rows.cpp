#include "executor/state/sharded_rows.h"

#include <utility>

#include "common/archive.h"

namespace freshet {
namespace {

constexpr size_t kMaxListedBytes = size_t{8} << 20;

/// Adds a batch of changes at a time, so that the leaves which they need are read together.
void add_listed(std::string_view listed, OrderedTable& table) {
  constexpr size_t kBatchChanges = 256;
  std::vector<OrderedTable::Entry> changes;
  for (Reader reader(listed); !reader.at_end(); changes.clear()) {
    while (!reader.at_end() && changes.size() < kBatchChanges) {
      const auto shard = static_cast<Shard>(reader.varint());
      const int64_t weight = unzigzag(reader.varint());
      changes.push_back({reader.bytes(reader.varint()), weight, shard});
    }
    for (size_t i = 0; i < changes.size(); ++i) {
      table.fetch_ahead(changes, i, &OrderedTable::Entry::key);
      table.add(changes[i].key, changes[i].weight, changes[i].shard);
    }
  }
}

}  // namespace

void ShardedRows::add(const Worker& worker, Shard shard, std::string_view key, int64_t weight) {
  Share& share = shares_[worker.index()];
  const size_t owner = owner_of(shard, shares_.size());
  if (owner == worker.index()) {
    share.rows.add(key, weight, shard);
    return;
  }
  share.outboxes.resize(shares_.size());
  auto& [listed, overflow] = share.outboxes[owner];
  put_varint(listed, shard);
  put_varint(listed, zigzag(weight));
  put_varint(listed, key.size());
  listed += key;
  ++share.in_transit;
  if (listed.size() * (shares_.size() - 1) > kMaxListedBytes) add_listed(std::exchange(listed, {}), overflow);
}

void ShardedRows::deliver() {
  size_t changes = 0;
  for (Share& share : shares_) changes += std::exchange(share.in_transit, 0);
  if (changes == 0) return;
  crew_.each(changes, [&](const Worker& worker) {
    for (Share& sender : shares_) {
      if (sender.outboxes.empty()) continue;
      const Outbox inbox = std::exchange(sender.outboxes[worker.index()], {});
      for (auto cursor = inbox.overflow.seek({}); cursor.valid(); cursor.next()) {
        const OrderedTable::Entry change = cursor.entry();
        part(worker).add(change.key, change.weight, change.shard);
      }
      add_listed(inbox.listed, part(worker));
    }
  });
}

size_t ShardedRows::size() const {
  size_t entries = 0;
  for (const Share& share : shares_) entries += share.rows.size();
  return entries;
}

size_t ShardedRows::bytes() const {
  size_t bytes = 0;
  for (const Share& share : shares_) bytes += share.rows.bytes();
  return bytes;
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
