#pragma once

// The process has one budget. Leaves of ordered tables take whatever the other uses leave of it.

#include <cstddef>
#include <cstdint>

namespace freshet {

enum class MemoryUse : uint8_t {
  Leaves,    ///< Of ordered tables. They go to disk when memory is short.
  Branches,  ///< The rest of those trees, which stays.
  Caches,    ///< What operators keep in a form of their own, and shed when asked to.
  Spare,     ///< Room that they hold and do not use.
  Store,     ///< RocksDB's buffers and indexes.
  Queries,
};

struct MemoryUsage {
  uint64_t budget = 0;
  uint64_t held = 0;  ///< By all uses.
  uint64_t leaves = 0;
  uint64_t branches = 0;
  uint64_t caches = 0;
  uint64_t queries = 0;
  uint64_t cache_hits = 0;    ///< Leaves that were in memory when they were needed.
  uint64_t cache_misses = 0;  ///< Leaves that were read from RocksDB.
  uint64_t pages_written = 0;
};

inline constexpr uint64_t kUnlimitedMemory = uint64_t{1} << 60;

void set_memory_budget(uint64_t bytes);
MemoryUsage memory_usage();

/// Negative to give memory back. A thread's small charges add up before they count.
void charge_memory(MemoryUse use, int64_t bytes);

/// Memory that is charged for as long as this lives. For one thread at a time.
class MemoryCharge {
 public:
  explicit MemoryCharge(MemoryUse use) : use_(use) {}
  MemoryCharge(const MemoryCharge&) = delete;
  MemoryCharge& operator=(const MemoryCharge&) = delete;
  ~MemoryCharge() { set(0); }

  size_t bytes() const { return bytes_; }
  void set(size_t bytes) {
    if (bytes != bytes_) charge_memory(use_, static_cast<int64_t>(bytes) - static_cast<int64_t>(bytes_));
    bytes_ = bytes;
  }

 private:
  MemoryUse use_;
  size_t bytes_ = 0;
};

/// The bytes of leaves beyond what they may take; negative if there is room.
int64_t excess_of_leaves();

/// The part of their caches that operators should shed, from 0 to 1.
double excess_of_caches();

/// Whether operators should give up their spare room.
bool is_spare_room_wanted();

/// For a query that has grown to `bytes`: evicts leaves to make room. Throws 53200 if all running queries together hold
/// more than their part of the budget, unless this one is small.
void make_room_for_query(size_t bytes);

/// Throws 53200 if what cannot leave memory fills the budget, or the error of a store that takes no leaves.
void require_room_for_state();

/// For the page cache.
void count_page_traffic(uint64_t hits, uint64_t reads, uint64_t writes);

}  // namespace freshet
