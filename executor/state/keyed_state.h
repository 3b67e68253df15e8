#pragma once

#include <deque>
#include <map>

#include "codegen/hash_table.h"
#include "executor/crew.h"
#include "executor/state/state_table.h"

namespace freshet {

/// The bits of codegen::Entry::marks.
namespace mark {
inline constexpr uint8_t kListed = 1;    ///< The entry's place is on the list of changes, whoever holds it now.
inline constexpr uint8_t kSaved = 2;     ///< A checkpoint has the key.
inline constexpr uint8_t kTimed = 4;     ///< A timer is set.
inline constexpr uint8_t kShown = 8;     ///< The operator has given out a row for the entry. Checkpoints keep this.
inline constexpr uint8_t kTouched = 16;  ///< The operator owes a row for the entry.
}  // namespace mark

/// Hash tables that kernels address, one for each worker. A checkpoint takes the entries that changed and still exist.
class KeyedState : public StateTable {
 public:
  using Entry = codegen::Entry;

  /// With a `timer_key`, each entry is due at the time in that key column, and leaves only when it is taken as due.
  KeyedState(Crew& crew, const codegen::EntryLayout& layout, std::optional<uint32_t> timer_key);

  codegen::HashTable& table(const Worker& worker) { return shares_[worker.index()].table; }
  size_t size() const override;

  /// To be called for every entry that is new or changes.
  void changed(const Worker& worker, Entry* entry) {
    Share& share = shares_[worker.index()];
    if ((entry->marks & mark::kListed) == 0) share.changed.push_back(entry);
    if (timer_key_ && (entry->marks & mark::kTimed) == 0) set_timer(share, entry);
    entry->marks |= mark::kListed;
  }

  void erase(const Worker& worker, Entry* entry);
  void erase(const Worker& worker, std::span<Entry* const> entries);

  /// Bytes by which find() gives the entry back, also after a restart. No name is a prefix of another.
  std::string name_of(const Entry* entry) const;
  /// Null if the entry has gone.
  Entry* find(const Worker& worker, std::string_view name);

  /// How many entries, of all workers, are complete at `bound`.
  size_t count_due(int64_t bound) const;

  /// The worker's earliest entries if they are complete at `bound`, or none. The caller erases them.
  std::vector<Entry*> take_due(const Worker& worker, int64_t bound);

  void save(StateId id, Checkpoint& checkpoint) override;
  void load(StateId id, CheckpointStore& store) override;

 private:
  struct alignas(kCacheLine) Share {
    explicit Share(const codegen::EntryLayout& layout) : table(layout) {}

    codegen::HashTable table;
    std::vector<Entry*> changed;
    KeyedChanges records;  // For the next checkpoint: erasures as they happen, and at last the changed entries.
    std::map<int64_t, std::vector<Entry*>> timers;
  };

  void set_timer(Share& share, Entry* entry) const;
  void append_key(std::string& out, const Entry* entry) const;
  void append_value(std::string& out, Entry* entry) const;

  Crew& crew_;
  const codegen::EntryLayout& layout_;
  std::optional<uint32_t> timer_key_;
  std::deque<Share> shares_;
};

}  // namespace freshet
