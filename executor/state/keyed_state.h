#pragma once

#include <deque>
#include <map>

#include "codegen/hash_table.h"
#include "executor/crew.h"
#include "executor/state/cache.h"
#include "executor/state/frozen_groups.h"
#include "executor/state/group_record.h"

namespace freshet {

/// Hash tables that kernels address, one for each worker. A checkpoint takes the entries that changed and still exist.
///
/// When memory is short, cold entries are frozen: they move to FrozenGroups, and are thawed when their key comes again
/// or they are due. An entry is in one place or the other.
class KeyedState : public StateTable {
 public:
  using Entry = codegen::Entry;

  /// Entries that agree in the first `named_by` key columns are frozen and thawed together.
  /// With a `timer_key`, each entry is due at the time in that key column, and leaves only when it is taken as due.
  KeyedState(Crew& crew, const codegen::EntryLayout& layout, size_t named_by, std::optional<uint32_t> timer_key);

  codegen::HashTable& table(const Worker& worker) { return shares_[worker.index()].table; }
  size_t size() const override { return hot_size() + frozen_.size(); }
  size_t bytes() const override;
  size_t hot_size() const;

  /// To be called for every entry that is new or changes.
  void changed(const Worker& worker, Entry* entry) {
    Share& share = shares_[worker.index()];
    if ((entry->marks & mark::kListed) == 0) share.changed.push_back(entry);
    if (timer_key_ && (entry->marks & mark::kTimed) == 0) set_timer(share, entry);
    set_heat(entry, warmed(heat_of(entry), share.arrivals));
    entry->marks |= mark::kListed;
  }

  void erase(const Worker& worker, Entry* entry);
  void erase(const Worker& worker, std::span<Entry* const> entries);

  /// Bytes by which find() gives the entry back, also after a restart. None is a prefix of another.
  std::string identify(const Entry* entry) const;
  /// Null if the entry has gone. All key columns name an entry.
  Entry* find(const Worker& worker, std::string_view identity);

  /// About how many entries, of all workers, are complete at `bound`.
  size_t count_due(int64_t bound);

  /// The worker's earliest entries if they are complete at `bound`, or none. The caller erases them.
  std::vector<Entry*> take_due(const Worker& worker, int64_t bound);

  /// Charges the memory budget, with `extra_bytes` for each entry and `spare_bytes` in all for the operator's own.
  void weigh(size_t extra_bytes, size_t spare_bytes);

  // Where each entry has a name of its own:

  /// To be called for the entries that a kernel has located, before changed(). Fills the new ones that were frozen.
  void recall(const Worker& worker, std::span<Entry* const> located);

  /// Freezes that part of the entries, but none that is marked as touched.
  void freeze_coldest(const Worker& worker, double part);

  // Where the operator knows which entries belong together:

  bool has_frozen(const Worker& worker) { return !frozen_.empty(worker); }
  bool has_frozen_due(const Worker& worker, int64_t before) { return frozen_.has_due(worker, before); }
  void freeze(const Worker& worker, Entry* entry, std::optional<int64_t> due);

  /// Thaws the entries that have the names of `others`, which may be of any table with this layout.
  void thaw(const Worker& worker, std::span<Entry* const> others, const std::function<void(Entry*)>& adopt);

  /// Thaws a batch of those that were frozen as due before that time. False if there are none.
  bool thaw_due(const Worker& worker, int64_t before, const std::function<void(Entry*)>& adopt);

  /// Whether the table has so much spare room, which is wanted, that it had best freeze all and start afresh.
  bool should_restart(const Worker& worker);

  /// The worker's hash table is empty.
  void release_memory(const Worker& worker);

  void save(StateId id, Checkpoint& checkpoint) override;
  void load(StateId id, CheckpointStore& store) override;

 private:
  struct alignas(kCacheLine) Share {
    explicit Share(const codegen::EntryLayout& layout) : table(layout) {}

    codegen::HashTable table;
    std::vector<Entry*> changed;
    KeyedChanges records;  // For the next checkpoint: erasures as they happen, and at last the changed entries.
    std::map<int64_t, std::vector<Entry*>> timers;
    uint32_t arrivals = 0;
    uint32_t arrivals_when_sampled = 0;
    size_t text_bytes = 0;  // Of a typical entry.
  };

  static Heat heat_of(const Entry* entry) { return entry->marks >> mark::kHeatShift; }
  static void set_heat(Entry* entry, Heat heat) {
    entry->marks = static_cast<uint8_t>((entry->marks & ((1U << mark::kHeatShift) - 1)) | heat << mark::kHeatShift);
  }

  int64_t due_time(const Entry* entry) const {
    return *static_cast<const int64_t*>(layout_.keys[*timer_key_].get(entry));
  }
  void set_timer(Share& share, Entry* entry) const;
  std::string name_of(const Entry* entry) const;
  void fill(Entry* entry, std::string_view record) const;
  Entry* insert(const Worker& worker, std::string_view record);

  Crew& crew_;
  const codegen::EntryLayout& layout_;
  size_t named_by_;
  std::optional<uint32_t> timer_key_;
  std::deque<Share> shares_;
  FrozenGroups frozen_;
  MemoryCharge used_{MemoryUse::Caches};
  MemoryCharge spare_{MemoryUse::Spare};
};

}  // namespace freshet
