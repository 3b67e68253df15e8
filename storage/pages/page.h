#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "storage/pages/tree_node.h"

namespace freshet {

/// Says where a node is stored, and about how large it is there. It is data format. Zero is nowhere.
struct PageAddress {
  static constexpr uint64_t kSizeUnit = 64;
  static constexpr int kSizeBits = 16;
  static constexpr uint64_t kMaxUnits = (uint64_t{1} << kSizeBits) - 1;

  static PageAddress of(uint64_t number, size_t bytes) {
    const uint64_t units = (bytes + kSizeUnit - 1) / kSizeUnit;
    return {number << kSizeBits | (units < kMaxUnits ? units : kMaxUnits)};
  }

  uint64_t number() const { return bits >> kSizeBits; }
  uint64_t bytes() const { return (bits & kMaxUnits) * kSizeUnit; }
  explicit operator bool() const { return bits != 0; }

  uint64_t bits = 0;
};

class PagePtr;

/// Stands for a node of a tree, wherever it is. An inner node is always in memory. A leaf may be on disk, and stays in
/// memory while it is pinned. A page that has several references is never changed.
///
/// A page with an address is stored as it is now, and so is everything below it.
class Page {
 public:
  /// Of a node that is stored nowhere, unless an address is given.
  static PagePtr create(std::unique_ptr<TreeNode> node, PageAddress address = {});
  static PagePtr of_stored_leaf(PageAddress address);

  /// A page that is not shared, with the same contents.
  PagePtr copy();

  void retain() { state_.fetch_add(kReference, std::memory_order_relaxed); }
  void release() { drop(kReference); }
  bool is_shared() const { return (state_.load(std::memory_order_acquire) & kReferences) != kReference; }

  bool is_leaf() const { return (state_.load(std::memory_order_relaxed) & kInner) == 0; }
  bool is_in_memory() const { return (state_.load(std::memory_order_relaxed) & kInMemory) != 0; }
  TreeNode& inner() const { return *node_; }
  int height() const { return is_leaf() ? 0 : node_->height(); }

  PageAddress address() const { return {address_.load(std::memory_order_acquire)}; }

  /// To be called before the node changes. A leaf is pinned.
  void forget_address() { address_.store(0, std::memory_order_relaxed); }

 private:
  friend class Pin;
  friend class PageCache;
  friend class PageStore;

  static constexpr uint64_t kReference = 1;
  static constexpr uint64_t kPin = uint64_t{1} << 32;
  static constexpr uint64_t kReferences = kPin - 1;
  static constexpr uint64_t kHeat = uint64_t{1} << 57;  ///< Counts the turns of the clock in which a leaf was used.
  static constexpr uint64_t kPins = kHeat - kPin;
  static constexpr uint64_t kHeats = 7 * kHeat;
  static constexpr uint64_t kHottest = 5 * kHeat;
  static constexpr uint64_t kInner = uint64_t{1} << 60;
  static constexpr uint64_t kInMemory = uint64_t{1} << 61;
  static constexpr uint64_t kUsed = uint64_t{1} << 62;    ///< Since the clock's hand last passed.
  static constexpr uint64_t kLocked = uint64_t{1} << 63;  ///< A thread with a pin is moving it in or out.

  TreeNode* pin() {
    const uint64_t before = state_.fetch_add(kPin, std::memory_order_acquire);
    if ((before & (kInMemory | kUsed | kLocked)) != (kInMemory | kUsed)) finish_pinning();
    return node_;
  }
  void finish_pinning();

  void drop(uint64_t count) {
    if (((state_.fetch_sub(count, std::memory_order_acq_rel) - count) & (kReferences | kPins)) == 0) destroy();
  }
  void destroy();

  /// Changes the state from `expected` to one that is locked, with `pins` more.
  bool try_lock(uint64_t expected, uint64_t pins) {
    return state_.compare_exchange_strong(expected, (expected + pins * kPin) | kLocked, std::memory_order_acquire);
  }
  void unlock() { state_.fetch_and(~kLocked, std::memory_order_release); }

  /// These two unlock the page.
  void move_in(std::unique_ptr<TreeNode> node);
  std::unique_ptr<TreeNode> move_out();

  std::atomic<uint64_t> state_ = 0;  // Zero in a free page.
  TreeNode* node_ = nullptr;
  std::atomic<uint64_t> address_ = 0;
};

/// A counted reference to a page, or null.
class PagePtr {
 public:
  PagePtr() = default;
  PagePtr(const PagePtr& other) : PagePtr(share(other.page_)) {}
  PagePtr(PagePtr&& other) noexcept : page_(other.detach()) {}
  PagePtr& operator=(PagePtr other) noexcept {
    std::swap(page_, other.page_);
    return *this;
  }
  ~PagePtr() {
    if (page_ != nullptr) page_->release();
  }

  static PagePtr share(Page* page) {
    if (page != nullptr) page->retain();
    return PagePtr(page);
  }

  Page* get() const { return page_; }
  Page* operator->() const { return page_; }
  Page& operator*() const { return *page_; }
  explicit operator bool() const { return page_ != nullptr; }

 private:
  friend class Page;

  explicit PagePtr(Page* page) : page_(page) {}
  Page* detach() { return std::exchange(page_, nullptr); }

  Page* page_ = nullptr;
};

/// Keeps a node in memory, or is null. It does not keep the node from being changed.
class Pin {
 public:
  Pin() = default;

  /// Reads a leaf that is on disk. Throws 58030 or XX001.
  explicit Pin(Page* page) : page_(page), node_(page != nullptr ? page->pin() : nullptr) {}

  Pin(const Pin& other) : Pin(other.page_) {}
  Pin(Pin&& other) noexcept : page_(std::exchange(other.page_, nullptr)), node_(std::exchange(other.node_, nullptr)) {}
  Pin& operator=(Pin other) noexcept {
    std::swap(page_, other.page_);
    std::swap(node_, other.node_);
    return *this;
  }
  ~Pin() {
    if (page_ != nullptr) page_->drop(Page::kPin);
  }

  Page* page() const { return page_; }
  TreeNode* operator->() const { return node_; }
  TreeNode& operator*() const { return *node_; }
  explicit operator bool() const { return node_ != nullptr; }

 private:
  Page* page_ = nullptr;
  TreeNode* node_ = nullptr;
};

}  // namespace freshet
