#include "storage/memory_budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "common/error.h"
#include "storage/pages/page_cache.h"

namespace freshet {
namespace {

constexpr size_t kUses = static_cast<size_t>(MemoryUse::Queries) + 1;
constexpr int64_t kMegabyte = int64_t{1} << 20;
constexpr int64_t kLargestUncountedCharge = int64_t{256} << 10;

/// However small the budget, so much may be used before work is refused.
constexpr int64_t kLeastRefused = 128 * kMegabyte;

struct Accounts {
  std::atomic<int64_t> budget = kUnlimitedMemory;
  alignas(64) std::array<std::atomic<int64_t>, kUses> held{};
  alignas(64) std::atomic<uint64_t> hits = 0;
  std::atomic<uint64_t> reads = 0;
  std::atomic<uint64_t> writes = 0;
};
constinit Accounts accounts;

struct UncountedCharges {
  UncountedCharges() = default;
  UncountedCharges(const UncountedCharges&) = delete;
  UncountedCharges& operator=(const UncountedCharges&) = delete;
  ~UncountedCharges() {
    for (size_t use = 0; use < kUses; ++use) accounts.held[use] += std::exchange(bytes[use], 0);
  }

  std::array<int64_t, kUses> bytes{};
};
thread_local UncountedCharges uncounted;

int64_t budget() { return accounts.budget.load(std::memory_order_relaxed); }

int64_t held(MemoryUse use) {
  return std::max<int64_t>(accounts.held[static_cast<size_t>(use)].load(std::memory_order_relaxed), 0);
}

/// For leaves and caches. A quarter of the budget is left for rows on their way, and for the allocator.
int64_t room_for_state() {
  const int64_t fixed = held(MemoryUse::Branches) + held(MemoryUse::Store) + held(MemoryUse::Queries);
  return std::max(budget() / 4 * 3 - fixed, budget() / 4);
}

}  // namespace

void set_memory_budget(uint64_t bytes) { accounts.budget = static_cast<int64_t>(std::min(bytes, kUnlimitedMemory)); }

MemoryUsage memory_usage() {
  const auto bytes = [](MemoryUse use) { return static_cast<uint64_t>(held(use)); };
  MemoryUsage usage{.budget = static_cast<uint64_t>(budget()),
                    .leaves = bytes(MemoryUse::Leaves),
                    .branches = bytes(MemoryUse::Branches),
                    .caches = bytes(MemoryUse::Caches) + bytes(MemoryUse::Spare),
                    .queries = bytes(MemoryUse::Queries),
                    .cache_hits = accounts.hits,
                    .cache_misses = accounts.reads,
                    .pages_written = accounts.writes};
  usage.held = usage.leaves + usage.branches + usage.caches + usage.queries + bytes(MemoryUse::Store);
  return usage;
}

void charge_memory(MemoryUse use, int64_t bytes) {
  int64_t& sum = uncounted.bytes[static_cast<size_t>(use)];
  sum += bytes;
  if (std::abs(sum) < std::min(budget() / 4096, kLargestUncountedCharge)) return;
  accounts.held[static_cast<size_t>(use)].fetch_add(std::exchange(sum, 0), std::memory_order_relaxed);
}

int64_t excess_of_leaves() {
  const int64_t room = room_for_state();
  return held(MemoryUse::Leaves) - std::max(room - held(MemoryUse::Caches) - held(MemoryUse::Spare), room / 3);
}

double excess_of_caches() {
  const int64_t room = room_for_state() / 3;
  const int64_t caches = held(MemoryUse::Caches);
  // Shedding looks at every entry, so it goes a little further than it must.
  const int64_t kept = room - room / 32;
  return caches > room ? static_cast<double>(caches - kept) / static_cast<double>(caches) : 0;
}

bool is_spare_room_wanted() { return held(MemoryUse::Spare) > room_for_state() / 4; }

void make_room_for_query(size_t bytes) {
  constexpr size_t kSmallQueryBytes = size_t{4} << 20;
  PageCache::make_room();
  const int64_t limit = std::max(budget() / 2, kLeastRefused);
  if (held(MemoryUse::Queries) <= limit || bytes <= kSmallQueryBytes) return;
  throw Error(sqlstate::kOutOfMemory,
              fmt::format("the queries that are running need more than {}MB of memory together", limit / kMegabyte))
      .with_hint("Filter or aggregate earlier, keep the result in a view, or give the server more --memory.");
}

void require_room_for_state() {
  PageCache::require_writable();
  if (held(MemoryUse::Branches) + held(MemoryUse::Store) <= std::max(budget(), kLeastRefused)) return;
  throw Error(sqlstate::kOutOfMemory, "the state has outgrown the server's memory budget")
      .with_detail("What finds the state on disk must stay in memory, and takes the whole budget.")
      .with_hint("Drop a large table or view, or restart the server with more --memory.");
}

void count_page_traffic(uint64_t hits, uint64_t reads, uint64_t writes) {
  if (hits > 0) accounts.hits.fetch_add(hits, std::memory_order_relaxed);
  if (reads > 0) accounts.reads.fetch_add(reads, std::memory_order_relaxed);
  if (writes > 0) accounts.writes.fetch_add(writes, std::memory_order_relaxed);
}

}  // namespace freshet
