#pragma once

#include <memory>
#include <optional>
#include <string>

#include "executor/patterns/entries.h"
#include "executor/patterns/search/partition.h"
#include "executor/state/cache_map.h"

namespace freshet::patterns {

/// Wakes one key of a worker's table at a time, and puts it back to rest.
///
/// The table has a key's rows but not its attempts, which a search finds again. That is cheap for a key with few rows,
/// so such a key takes no other memory. One with many also stays awake, while there is memory for it.
class KeyStore {
 public:
  KeyStore(const Program& program, OrderedTable& table) : program_(program), table_(table) {}

  /// As OrderedTable::fetch_ahead(), for wake().
  void fetch_ahead(const auto& items, size_t index, const auto& key_of) {
    table_.fetch_ahead(items, index, [&](const auto& item) -> std::string_view {
      return begin_entry(entry_, Tag::Key) += std::invoke(key_of, item);
    });
  }

  /// Rows that the caller adds to the result need last only until rest().
  Partition& wake(std::string_view key, Shard shard);
  void rest();

  /// Drops all that is kept of a key, its undecided matches too.
  void forget(std::string_view key, Shard shard);

  /// Notes that a condition has failed on a row of the key that is awake. False if that was known.
  bool note_failure(Position position);

  /// Of the keys that stay awake. No key is awake otherwise when they are shed.
  size_t resident_bytes() const { return residents_.bytes(); }
  void shed(double part) { residents_.shed(part); }

  /// How many more keys have an undecided match than when this was made.
  int64_t waiting_keys_added() const { return waiting_keys_added_; }

 private:
  static constexpr Position kChunkRows = 16;

  /// A partition that owns its rows.
  struct Resident {
    Partition partition;
    Queue<std::unique_ptr<char[]>> rows;
  };

  /// What the table has of the key that is awake.
  struct Stored {
    std::string entry;  // Empty if the key is new.
    std::string timer;
    Position first = 0;  // The rows from here to `tail` are in chunks.
    Position tail = 0;
    bool has_failures = false;
  };

  Position first_needed(const Partition& partition) const;
  void read(Partition& partition);
  void read_chunks(Partition& partition);
  void set_timer(std::string& entry, std::optional<Tag> tag, const Partition& partition) const;
  void write(const Partition& partition, std::optional<Tag> timer);
  void erase_before(Tag tag, Position position);
  void replace(const std::string& before, const std::string& after);
  void replace_timer(const std::string& timer);
  void keep_resident(Partition& partition);

  const Program& program_;
  OrderedTable& table_;
  CacheMap<Resident> residents_;
  int64_t waiting_keys_added_ = 0;

  std::string key_;
  Shard shard_ = 0;
  Stored stored_;
  Resident* resident_ = nullptr;  // The key is either this or the next.
  Partition visitor_;
  Arena arena_;
  std::string entry_;
};

}  // namespace freshet::patterns
