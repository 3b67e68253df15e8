#include "storage/pages/page_cache.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <optional>
#include <vector>

#include "common/error.h"
#include "common/memory_meter.h"
#include "storage/memory_budget.h"
#include "storage/pages/page_store.h"
#include "storage/pages/page_table.h"

namespace freshet {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMaxBatchBytes = size_t{256} << 10;
constexpr uint32_t kSearchesInRound = 256;
constexpr auto kPauseAfterFailure = std::chrono::milliseconds(200);

constinit std::atomic<PageStore*> attached = nullptr;
constinit std::atomic<size_t> clock_hand = 0;

/// An excess that the last sweep could not remove. Sweeping again before it has grown would find the same.
constinit std::atomic<int64_t> tolerated_excess = 0;

struct Traffic {
  uint32_t searches = 0;  // In this round.
  uint32_t reads = 0;
  bool read_in_last_round = false;
};
constinit thread_local Traffic traffic;

/// The last failure to write, until a write succeeds.
class WriteFailure {
 public:
  void set(Error error) {
    const std::scoped_lock lock(mutex_);
    error_ = std::move(error);
    retry_at_ = Clock::now() + kPauseAfterFailure;
    is_set_ = true;
  }
  void clear() { is_set_ = false; }

  std::optional<Error> get() {
    const std::scoped_lock lock(mutex_);
    return is_set_ ? error_ : std::nullopt;
  }
  bool is_set() const { return is_set_; }
  bool is_recent() {
    if (!is_set_) return false;
    const std::scoped_lock lock(mutex_);
    return Clock::now() < retry_at_;
  }

 private:
  std::atomic<bool> is_set_ = false;
  std::mutex mutex_;
  std::optional<Error> error_;
  Clock::time_point retry_at_;
};
WriteFailure failure;

PageStore& store() {
  PageStore* open = attached.load(std::memory_order_acquire);
  if (open == nullptr) throw Error(sqlstate::kInternalError, "a table has outlived its data folder");
  return *open;
}

}  // namespace

/// Locked leaves on their way out.
class PageCache::Victims {
 public:
  Victims() = default;
  Victims(const Victims&) = delete;
  Victims& operator=(const Victims&) = delete;
  ~Victims() { flush(); }

  /// Takes a leaf once it has gone unused for as many turns as it was used in. Returns the bytes that this will free.
  size_t offer(Page& page) {
    const uint64_t state = page.state_.load(std::memory_order_relaxed);
    if ((state & (Page::kInner | Page::kInMemory | Page::kLocked | Page::kPins)) != Page::kInMemory) return 0;
    if ((state & Page::kReferences) == 0) return 0;
    const uint64_t heat = state & Page::kHeats;
    if (const bool is_used = (state & Page::kUsed) != 0; is_used || heat > Page::kHeat) {
      const uint64_t next = is_used ? std::min(heat + Page::kHeat, Page::kHottest) : heat - Page::kHeat;
      uint64_t expected = state;
      page.state_.compare_exchange_strong(expected, (state & ~(Page::kUsed | Page::kHeats)) | next,
                                          std::memory_order_relaxed);
      return 0;
    }
    if ((!can_write_ && !page.address()) || !page.try_lock(state, 1)) return 0;
    const size_t bytes = page.node_->memory_bytes();
    if (page.address()) {
      evict(page);
    } else {
      changed_.push_back(&page);
      if ((changed_bytes_ += bytes) >= kMaxBatchBytes) flush();
    }
    return bytes;
  }

 private:
  static void evict(Page& page) {
    page.move_out();
    page.drop(Page::kPin);
  }

  void flush() noexcept {
    if (changed_.empty()) return;
    try {
      store().require_room();
      store().write(changed_);
      failure.clear();
    } catch (...) {
      failure.set(current_error());
      can_write_ = false;
    }
    for (Page* page : changed_) {
      if (page->address()) {
        evict(*page);
      } else {
        page->unlock();
        page->drop(Page::kPin);
      }
    }
    changed_.clear();
    changed_bytes_ = 0;
  }

  bool can_write_ = !failure.is_recent();
  std::vector<Page*> changed_;
  size_t changed_bytes_ = 0;
};

void PageCache::attach(PageStore& store) {
  if (PageStore* none = nullptr; !attached.compare_exchange_strong(none, &store)) {
    throw Error(sqlstate::kInternalError, "a process can have only one data folder open");
  }
}

void PageCache::detach() {
  attached = nullptr;
  failure.clear();
  for (size_t i = 0; i < PageTable::slab_count(); ++i) {
    for (Page& page : PageTable::slab(i)) page.forget_address();
  }
}

void PageCache::make_room() {
  const int64_t excess = excess_of_leaves();
  const int64_t tolerated = tolerated_excess.load(std::memory_order_relaxed);
  if (excess <= 0 && tolerated != 0) tolerated_excess = 0;
  if (excess <= tolerated || attached.load(std::memory_order_relaxed) == nullptr) return;

  const MemoryMeter::Pause unmetered;
  const auto batch = static_cast<int64_t>(std::min<uint64_t>(kMaxBatchBytes, memory_usage().budget / 64));
  int64_t wanted = excess + batch;
  Victims victims;
  const size_t slabs = PageTable::slab_count();
  constexpr size_t kTurnsToCoolAll = 1 + Page::kHottest / Page::kHeat;
  for (size_t swept = 0; wanted > 0 && swept < kTurnsToCoolAll * slabs; ++swept) {
    for (Page& page : PageTable::slab(clock_hand++ % slabs)) wanted -= static_cast<int64_t>(victims.offer(page));
  }
  tolerated_excess = wanted > batch ? wanted + wanted / 8 : 0;
}

void PageCache::require_writable() {
  if (!failure.is_set()) return;
  if (!failure.is_recent()) {
    if (excess_of_leaves() <= 0) failure.clear();
    tolerated_excess = 0;
    make_room();
  }
  if (std::optional<Error> error = failure.get()) throw std::move(*error);
}

bool PageCache::is_nearly_full() {
  return attached.load(std::memory_order_relaxed) != nullptr && excess_of_leaves() > -int64_t{16 * kMaxBatchBytes} &&
         is_missing();
}

void PageCache::count_search() {
  if (++traffic.searches < kSearchesInRound) return;
  count_page_traffic(traffic.searches - std::min(traffic.reads, traffic.searches), 0, 0);
  traffic = {.read_in_last_round = traffic.reads > 0};
}

bool PageCache::is_missing() { return traffic.reads > 0 || traffic.read_in_last_round; }

void PageCache::read(std::span<Page* const> leaves) {
  const MemoryMeter::Pause unmetered;
  make_room();
  std::vector<Page*> locked;
  std::vector<PageAddress> addresses;
  for (Page* page : leaves) {
    const uint64_t state = page->state_.load(std::memory_order_relaxed);
    if ((state & (Page::kInMemory | Page::kLocked)) != 0 || !page->try_lock(state, 0)) continue;
    locked.push_back(page);
    addresses.push_back(page->address());
  }
  if (locked.empty()) return;
  size_t done = 0;
  try {
    store().read(addresses, [&](std::string_view bytes) {
      locked[done]->move_in(TreeNode::decode_leaf(bytes));
      ++done;
    });
  } catch (...) {
    for (Page* page : std::span(locked).subspan(done)) page->unlock();
    throw;
  }
  traffic.reads += static_cast<uint32_t>(done);
  count_page_traffic(0, done, 0);
}

void PageCache::write(std::span<Page* const> pages) {
  std::vector<Pin> pins;
  std::vector<Page*> batch;
  size_t bytes = 0;
  for (Page* const& page : pages) {
    if (!page->address()) pins.emplace_back(page);
    // An eviction may have come first, and none can come now.
    if (!page->address() && std::ranges::count(batch, page) == 0) {
      batch.push_back(page);
      bytes += pins.back()->memory_bytes();
    }
    if (bytes < kMaxBatchBytes && &page != &pages.back()) continue;
    store().write(batch);
    batch.clear();
    pins.clear();
    bytes = 0;
  }
}

}  // namespace freshet
