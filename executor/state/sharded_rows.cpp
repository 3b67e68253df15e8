#include "executor/state/sharded_rows.h"

#include <utility>

namespace freshet {
namespace {

constexpr size_t kMaxBytesSent = size_t{8} << 20;

}  // namespace

void ShardedRows::add(const Worker& worker, Shard shard, std::string_view key, int64_t weight) {
  if (owner_of(shard, shares_.size()) != worker.index()) return send(worker, shard, key, weight);
  part(worker).add(key, weight, shard);
}

void ShardedRows::send(const Worker& worker, Shard shard, std::string_view key, int64_t weight) {
  shuffle_.send(worker, {key, weight, shard});
  if (shuffle_.bytes_sent_by(worker) <= kMaxBytesSent) return;
  Share& share = shares_[worker.index()];
  share.overflow.resize(shares_.size());
  for (size_t owner = 0; owner < shares_.size(); ++owner) {
    (owner == worker.index() ? share.rows : share.overflow[owner]).add_sorted(shuffle_.sent_by(worker, owner));
  }
  shuffle_.clear_sent_by(worker);
}

void ShardedRows::deliver() {
  size_t changes = shuffle_.size();
  for (const Share& sender : shares_) {
    for (const OrderedTable& overflow : sender.overflow) changes += overflow.size();
  }
  if (changes == 0) return;
  crew_.each(changes, [&](const Worker& worker) {
    for (Share& sender : shares_) {
      if (sender.overflow.empty()) continue;
      const OrderedTable overflow = std::move(sender.overflow[worker.index()]);
      overflow.in_blocks([&](auto block) { part(worker).add_sorted(block); });
    }
    part(worker).add_sorted(shuffle_.receive(worker));
  });
  shuffle_.clear();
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

void ShardedRows::save(StateId id, Checkpoint& checkpoint) { checkpoint.ordered.push_back({id, snapshot()}); }

void ShardedRows::load(StateId id, CheckpointStore& store) {
  std::vector<OrderedTable> parts = store.load_ordered(id, shares_.size());
  for (size_t i = 0; i < parts.size(); ++i) shares_[i].rows = std::move(parts[i]);
}

}  // namespace freshet
