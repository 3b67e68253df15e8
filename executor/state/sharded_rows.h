#pragma once

#include "executor/state/shuffle.h"
#include "executor/state/state_table.h"

namespace freshet {

/// An ordered table in one part for each worker, with the exchange that takes changes to their owners.
class ShardedRows : public StateTable {
 public:
  explicit ShardedRows(Crew& crew) : crew_(crew), shares_(crew.size()), shuffle_(crew.size()) {}

  /// The change shows at once if the worker owns the shard, and otherwise after deliver().
  void add(const Worker& worker, Shard shard, std::string_view key, int64_t weight);

  /// The change shows after deliver() at the latest. Many that come in no order cost less than with add().
  void send(const Worker& worker, Shard shard, std::string_view key, int64_t weight);

  /// Called on one thread, while no worker adds.
  void deliver();

  OrderedTable& part(const Worker& worker) { return shares_[worker.index()].rows; }

  /// Any thread may read any part, while none changes.
  size_t part_count() const { return shares_.size(); }
  const OrderedTable& part_at(size_t owner) const { return shares_[owner].rows; }
  size_t size() const override;
  size_t bytes() const override;
  std::vector<OrderedTable> snapshot() const;
  void clear();

  /// Removes the entries of the worker's part that start with `prefix`, which must not point into it.
  void erase_prefix(const Worker& worker, std::string_view prefix) { part(worker).erase_prefix(prefix); }

  void save(StateId id, Checkpoint& checkpoint) override;
  void load(StateId id, CheckpointStore& store) override;

 private:
  struct alignas(kCacheLine) Share {
    OrderedTable rows;
    std::vector<OrderedTable> overflow;  // By owner. It takes what was sent when that is much, since it can go to disk.
  };

  Crew& crew_;
  std::vector<Share> shares_;
  Shuffle shuffle_;
};

}  // namespace freshet
