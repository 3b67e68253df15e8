#include "storage/pages/page_table.h"

#include <array>
#include <mutex>
#include <vector>

#include "common/memory_meter.h"
#include "storage/memory_budget.h"

namespace freshet {
namespace {

constexpr size_t kPagesMovedAtOnce = 64;
constexpr size_t kShelfSlabs = 4096;
constexpr size_t kShelves = 16'384;

struct Slabs {
  using Shelf = std::array<Page*, kShelfSlabs>;

  void grow() {
    const size_t index = count.load(std::memory_order_relaxed);
    Shelf*& shelf = shelves.at(index / kShelfSlabs);
    if (shelf == nullptr) shelf = new Shelf;
    Page* slab = (*shelf)[index % kShelfSlabs] = new Page[PageTable::kSlabPages];
    for (size_t i = PageTable::kSlabPages; i-- > 0;) free.push_back(slab + i);
    count.store(index + 1, std::memory_order_release);
  }

  std::mutex mutex;
  std::vector<Page*> free;
  std::atomic<size_t> count = 0;
  std::array<Shelf*, kShelves> shelves{};
};

/// Never destroyed, since threads give their pages back as late as the end of the program.
Slabs& slabs() {
  static auto* const all = new Slabs;
  return *all;
}

/// A thread's own free pages, which spare it the lock.
class Hand {
 public:
  Hand() = default;
  Hand(const Hand&) = delete;
  Hand& operator=(const Hand&) = delete;
  ~Hand() { put_down(size_); }

  Page* take() {
    if (size_ == 0) pick_up();
    return pages_[--size_];
  }
  void give(Page* page) {
    if (size_ == pages_.size()) put_down(kPagesMovedAtOnce);
    pages_[size_++] = page;
  }

 private:
  void pick_up() {
    const MemoryMeter::Pause unmetered;
    Slabs& all = slabs();
    const std::scoped_lock lock(all.mutex);
    if (all.free.size() < kPagesMovedAtOnce) all.grow();
    std::copy(all.free.end() - kPagesMovedAtOnce, all.free.end(), pages_.begin());
    all.free.resize(all.free.size() - kPagesMovedAtOnce);
    size_ = kPagesMovedAtOnce;
  }
  void put_down(size_t count) {
    const MemoryMeter::Pause unmetered;
    Slabs& all = slabs();
    const std::scoped_lock lock(all.mutex);
    size_ -= count;
    all.free.insert(all.free.end(), pages_.begin() + size_, pages_.begin() + size_ + count);
  }

  std::array<Page*, 2 * kPagesMovedAtOnce> pages_{};
  size_t size_ = 0;
};
thread_local Hand hand;

}  // namespace

Page* PageTable::take() {
  charge_memory(MemoryUse::Branches, sizeof(Page));
  return hand.take();
}

void PageTable::give_back(Page* page) {
  charge_memory(MemoryUse::Branches, -int64_t{sizeof(Page)});
  hand.give(page);
}

size_t PageTable::slab_count() { return slabs().count.load(std::memory_order_acquire); }

std::span<Page> PageTable::slab(size_t index) {
  return {(*slabs().shelves[index / kShelfSlabs])[index % kShelfSlabs], kSlabPages};
}

}  // namespace freshet
