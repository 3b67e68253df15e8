#include "storage/pages/page.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "storage/memory_budget.h"
#include "storage/pages/page_cache.h"
#include "storage/pages/page_table.h"

namespace freshet {

PagePtr Page::create(std::unique_ptr<TreeNode> node, PageAddress address) {
  Page* page = PageTable::take();
  const uint64_t kind = node->is_leaf() ? 0 : kInner;
  page->node_ = node.release();
  page->address_.store(address.bits, std::memory_order_relaxed);
  page->state_.store(kReference | kind | kInMemory | kUsed, std::memory_order_release);
  return PagePtr(page);
}

PagePtr Page::of_stored_leaf(PageAddress address) {
  Page* page = PageTable::take();
  page->address_.store(address.bits, std::memory_order_relaxed);
  page->state_.store(kReference, std::memory_order_release);
  return PagePtr(page);
}

PagePtr Page::copy() {
  if (!is_leaf()) return create(node_->clone());
  const Pin leaf(this);
  // Where leaves are being evicted, the old version is the best one to go.
  const uint64_t state = state_.load(std::memory_order_relaxed);
  const bool is_mine = (state & (kPins | kLocked)) == kPin;
  const bool is_stored = static_cast<bool>(address());
  const bool moves = is_stored && is_mine && PageCache::is_nearly_full() && try_lock(state, 0);
  PagePtr copy = create(moves ? move_out() : leaf->clone());
  // A leaf that changes in one epoch after another has a new page each time, which the clock may never meet.
  copy->state_.fetch_or(std::min((state & kHeats) + (is_stored ? 0 : kHeat), kHottest), std::memory_order_relaxed);
  return copy;
}

void Page::finish_pinning() {
  constexpr int kYields = 50;
  for (int waits = 0;;) {
    const uint64_t state = state_.load(std::memory_order_acquire);
    if ((state & kLocked) != 0) {
      if (++waits < kYields) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
    } else if ((state & kInMemory) != 0) {
      state_.fetch_or(kUsed, std::memory_order_relaxed);
      return;
    } else {
      try {
        Page* const self = this;
        PageCache::read({&self, 1});
      } catch (...) {
        drop(kPin);
        throw;
      }
    }
  }
}

void Page::move_in(std::unique_ptr<TreeNode> node) {
  node_ = node.release();
  state_.fetch_or(kInMemory | kUsed, std::memory_order_relaxed);
  unlock();
}

std::unique_ptr<TreeNode> Page::move_out() {
  std::unique_ptr<TreeNode> node(std::exchange(node_, nullptr));
  state_.fetch_and(~(kInMemory | kUsed | kHeats | kLocked), std::memory_order_release);
  return node;
}

void Page::destroy() {
  delete std::exchange(node_, nullptr);
  address_.store(0, std::memory_order_relaxed);
  state_.store(0, std::memory_order_relaxed);
  PageTable::give_back(this);
}

}  // namespace freshet
