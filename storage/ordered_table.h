#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "common/ordering.h"
#include "storage/tree_node.h"

namespace freshet {

/// A weighted set of byte strings in bytewise order: the rows of a table or view, an ordered multiset, held changes.
///
/// It is a copy-on-write B+tree. Copying one takes constant time and gives a snapshot that later changes to either
/// copy leave alone; a change then copies one path. Different copies may be used and destroyed on different threads.
class OrderedTable {
 public:
  struct Entry {
    std::string_view key;
    int64_t weight = 0;  ///< Never 0.
    Shard shard = 0;     ///< Says which worker gets the entry when their number changes.
  };

  /// Walks entries in order. It and the keys that it gave are valid until its table changes or is destroyed.
  class Cursor {
   public:
    Cursor() = default;

    bool valid() const { return leaf_ != nullptr; }
    Entry entry() const { return {leaf_->key(index_), leaf_->weight(index_), leaf_->shard(index_)}; }
    void next() {
      if (++index_ == leaf_->count()) next_leaf();
    }

   private:
    friend class OrderedTable;

    Cursor(const TreeNode* root, const TreeNode* leaf, size_t index) : root_(root), leaf_(leaf), index_(index) {}
    void next_leaf();

    const TreeNode* root_ = nullptr;
    const TreeNode* leaf_ = nullptr;
    size_t index_ = 0;
  };

  /// The leaves that only one of two versions of a table has, in order.
  struct Difference {
    std::vector<const TreeNode*> removed;
    std::vector<const TreeNode*> added;
  };

  OrderedTable() = default;
  OrderedTable(const OrderedTable&) = default;
  OrderedTable& operator=(const OrderedTable&) = default;

  /// These two leave `other` empty.
  OrderedTable(OrderedTable&& other) noexcept { *this = std::move(other); }
  OrderedTable& operator=(OrderedTable&& other) noexcept {
    root_ = std::move(other.root_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  /// Adds `weight` to the weight of `key`, and returns the sum. An entry goes when its weight reaches 0.
  /// Until then it keeps the shard that it came with. `key` must not point into this copy of the table.
  int64_t add(std::string_view key, int64_t weight, Shard shard);

  /// At the first entry that is not less than `key`.
  Cursor seek(std::string_view key) const;

  /// At the last entry that starts with `prefix`; not valid if there is none.
  Cursor last_with_prefix(std::string_view prefix) const;

  size_t size() const { return size_; }
  bool empty() const { return size() == 0; }

  /// True if one is an unchanged copy of the other. Constant time.
  bool same_version(const OrderedTable& other) const { return root_.get() == other.root_.get(); }

  /// For checkpoints. Subtrees that the two share are not visited.
  Difference difference_from(const OrderedTable& before) const;

  /// For recovery: the table of these leaves, which come in any order. None is empty, and their ranges do not overlap.
  static OrderedTable of_leaves(std::vector<TreeNodePtr> leaves);

 private:
  bool try_append(const TreeNode::Item& item);

  TreeNodePtr root_;  ///< Null when the table is empty. No node is.
  size_t size_ = 0;
  bool ascending_ = false;  ///< A hint: the last key added was the greatest.
};

}  // namespace freshet
