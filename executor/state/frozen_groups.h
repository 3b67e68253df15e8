#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "executor/state/sharded_rows.h"

namespace freshet {

/// Records of groups that have left their hash table, in ordered tables, which go to disk. Groups that share a name
/// leave and return together. No name is a prefix of another.
class FrozenGroups : public StateTable {
 public:
  using Visit = std::function<void(std::string_view record)>;

  explicit FrozenGroups(Crew& crew) : records_(crew), timers_(crew) {}

  bool empty(const Worker& worker) { return records_.part(worker).empty(); }

  /// All groups of a name are due at the same time, or never.
  void add(const Worker& worker, Shard shard, std::string_view name, std::optional<int64_t> due,
           std::string_view record);

  /// Takes out the groups of each name, and tells `visit` the name's index too.
  void take(const Worker& worker, std::span<const std::string> names,
            const std::function<void(size_t, std::string_view record)>& visit);

  /// As OrderedTable::fetch_ahead(), for add().
  void fetch_ahead(const Worker& worker, const auto& items, size_t index, const auto& name_of) {
    records_.part(worker).fetch_ahead(items, index, name_of);
  }

  bool has_due(const Worker& worker, int64_t before);

  /// Takes out a batch of the earliest groups that are due before that time. False if there are none.
  bool take_due(const Worker& worker, int64_t before, const Visit& visit);

  size_t size() const override { return records_.size(); }
  size_t bytes() const override { return records_.bytes() + timers_.bytes(); }
  void save(StateId id, Checkpoint& checkpoint) override;
  void load(StateId id, CheckpointStore& store) override;

 private:
  ShardedRows records_;
  ShardedRows timers_;
};

}  // namespace freshet
