#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/disk_space.h"
#include "storage/ordered_table.h"

namespace freshet {

class PinnedFiles;

/// Names a state table: the relation that it serves, and its number among that relation's tables.
struct StateId {
  uint32_t relation = 0;
  uint32_t table = 0;

  auto operator<=>(const StateId&) const = default;
};

/// Records of a keyed table that were written or erased. Of two changes to one key, the later counts.
/// A key must always come with the same shard.
class KeyedChanges {
 public:
  void put(Shard shard, std::string_view key, std::string_view value);
  void erase(Shard shard, std::string_view key);
  bool empty() const { return shards_.empty(); }

  /// Moves out the changes of a shard, in the form that keyed_state.cpp describes.
  std::string take(Shard shard);

 private:
  void append(Shard shard, std::string_view key, std::string_view value, bool erased);

  std::vector<std::string> shards_;  ///< Apart, so that each is sorted on its own, within the cache.
};

/// All state at one epoch. It is cheap to gather, and is written on another thread.
struct Checkpoint {
  struct Keyed {
    StateId id;
    KeyedChanges changes;  ///< Since the last checkpoint. An id may stand several times, once for each worker.
  };
  struct Ordered {
    StateId id;
    std::vector<OrderedTable> parts;  ///< Snapshots. Only the pages that are not stored yet are written.
  };

  std::string manifest;             ///< Whatever else the engine needs, such as the catalog and the log's position.
  std::vector<uint32_t> relations;  ///< All that exist. The state of any other is deleted.
  std::vector<Keyed> keyed;
  std::vector<Ordered> ordered;  ///< All that are to stay.
};

/// Checkpoints in RocksDB. While it is open, the leaves of all ordered tables may be evicted to it, so a process can
/// have one at a time, which outlives those tables. One thread at a time uses it. Throws 58030, 53100 or XX001.
class CheckpointStore {
 public:
  struct Statistics {
    uint64_t disk_bytes = 0;    ///< Of RocksDB's table files.
    uint64_t stall_micros = 0;  ///< For which RocksDB has held writes back.
  };

  explicit CheckpointStore(const std::filesystem::path& folder, DiskSpace& space = DiskSpace::unmanaged());
  ~CheckpointStore();

  /// That of the last checkpoint, if there was one.
  std::optional<std::string> manifest() const;

  void load_keyed(StateId id,
                  const std::function<void(Shard, std::string_view key, std::string_view value)>& use) const;

  /// A table in `parts` parts. If it was saved in another number of them, each entry goes to owner_of(its shard).
  /// A key may stand in several parts; where two of its entries then meet, their weights add up.
  std::vector<OrderedTable> load_ordered(StateId id, size_t parts);

  /// Writes only what changed, all or nothing, and calls `when_durable`. Then it frees the space of what is no longer
  /// needed, which may take longer. After a failure, do not call it again.
  void save(Checkpoint checkpoint, const std::function<void()>& when_durable = [] {});

  /// The files of the last checkpoint, for a backup.
  std::unique_ptr<PinnedFiles> pin_files() const;

  /// Safe on any thread.
  Statistics statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace freshet
