#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "common/ordering.h"
#include "storage/pages/page.h"

namespace freshet {

class PageStore;
struct TreeChange;

/// A weighted set of byte strings in bytewise order: the rows of a table or view, an ordered multiset, held changes.
///
/// It is a copy-on-write B+tree. Copying one takes constant time and gives a snapshot that later changes to either
/// copy leave alone; a change then copies one path. Different copies may be used and destroyed on different threads.
///
/// Its leaves go to disk when memory is short, so whatever reads one may throw 58030 or XX001.
class OrderedTable {
 public:
  using Entry = TreeEntry;

  /// Walks entries in order, until its table changes or is destroyed. It keeps only the entry that it is at and the one
  /// before in memory: a key that is needed for longer, or after the cursor, must be copied.
  class Cursor {
   public:
    Cursor() = default;

    bool valid() const { return static_cast<bool>(leaf_); }
    Entry entry() const { return {leaf_->key(index_), leaf_->weight(index_), leaf_->shard(index_)}; }
    void next() {
      if (++index_ == leaf_->count()) next_leaf();
    }

   private:
    friend class OrderedTable;

    Cursor(Page* root, Pin leaf, size_t index) : root_(root), leaf_(std::move(leaf)), index_(index) {}
    void next_leaf();

    Page* root_ = nullptr;
    Pin leaf_;
    Pin previous_leaf_;
    size_t index_ = 0;
  };

  /// The leaves that only one of two versions of a table has, in order.
  struct Difference {
    std::vector<Page*> removed;
    std::vector<Page*> added;
  };

  /// All that a checkpoint keeps of a table, beside its pages.
  struct Stored {
    uint64_t root = 0;  ///< An address, or 0 if the table is empty.
    uint32_t height = 0;
    uint64_t size = 0;
    uint64_t bytes = 0;

    void fields(auto& archive) { archive(root, height, size, bytes); }
  };

  OrderedTable() = default;
  OrderedTable(const OrderedTable&) = default;
  OrderedTable& operator=(const OrderedTable&) = default;

  /// These two leave `other` empty.
  OrderedTable(OrderedTable&& other) noexcept { *this = std::move(other); }
  OrderedTable& operator=(OrderedTable&& other) noexcept {
    root_ = std::move(other.root_);
    size_ = std::exchange(other.size_, 0);
    bytes_ = std::exchange(other.bytes_, 0);
    return *this;
  }

  /// Adds `weight` to the weight of `key`, and returns the sum. An entry goes when its weight reaches 0.
  /// Until then it keeps the shard that it came with. `key` must not point into this copy of the table.
  /// Keys that come in order take a fraction of the time.
  int64_t add(std::string_view key, int64_t weight, Shard shard);

  /// The same for keys that ascend strictly, with one search for each leaf. `sums` is null, or gets one for each.
  void add_sorted(std::span<const Entry> changes, int64_t* sums = nullptr);

  /// Gives `visit` all entries in order, a few hundred at a time.
  void in_blocks(const std::function<void(std::span<const Entry>)>& visit) const;

  /// Erases the entries from `begin` on and before `end`, where an empty `end` is no limit. Neither may point into this
  /// copy of the table.
  void erase(std::string_view begin, std::string_view end);
  void erase_prefix(std::string_view prefix);

  /// At the first entry that is not less than `key`.
  Cursor seek(std::string_view key) const;

  /// Moves a cursor of this table, or one that is not valid, to the same place. That is quick if it is near already.
  void seek(std::string_view key, Cursor& near) const;

  /// At the last entry that starts with `prefix`; not valid if there is none.
  Cursor last_with_prefix(std::string_view prefix) const;

  /// To be called before the search for each of `items`, in order. While leaves are found to be on disk, it reads those
  /// of the next few searches in one request.
  template <class Items, class KeyOf>
  void fetch_ahead(const Items& items, size_t index, const KeyOf& key_of) const {
    if (index % kFetchedAtOnce != 0 || index + 1 >= items.size() || !is_worth_fetching()) return;
    std::vector<Page*> leaves;
    for (size_t i = index; i < items.size() && i < index + kFetchedAtOnce; ++i) {
      note_if_on_disk(std::invoke(key_of, items[i]), leaves);
    }
    fetch(leaves);
  }

  size_t size() const { return size_; }

  /// Of the entries, wherever they are. Leaves are not full, so in memory they take up to half as much again.
  size_t bytes() const { return bytes_; }
  bool empty() const { return size() == 0; }

  /// True if one is an unchanged copy of the other. Constant time.
  bool same_version(const OrderedTable& other) const { return root_.get() == other.root_.get(); }

  /// Subtrees that the two share are not visited.
  Difference difference_from(const OrderedTable& before) const;

  /// Writes the pages of these snapshots that are not stored yet.
  static std::vector<Stored> store(std::span<const OrderedTable> tables);
  static OrderedTable open(const PageStore& store, const Stored& stored);

 private:
  static constexpr size_t kFetchedAtOnce = 64;

  void count(const TreeChange& change);
  bool is_worth_fetching() const;
  void note_if_on_disk(std::string_view key, std::vector<Page*>& leaves) const;
  static void fetch(std::span<Page* const> leaves);

  PagePtr root_;  ///< Null when the table is empty. No node is.
  size_t size_ = 0;
  size_t bytes_ = 0;

  // Hints: the way to the leaf that was added to last, and whether the one before was that or its neighbour.
  uint64_t last_path_ = 0;
  bool in_order_ = false;
};

}  // namespace freshet
