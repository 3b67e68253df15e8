#pragma once

#include <optional>

#include "storage/pages/page.h"

namespace freshet {

/// A guess at the way to a leaf: the index of a child in each byte, the lowest for the leaf's parent.
using TreePath = uint64_t;

/// What adding to the weight of a key has come to.
struct TreeChange {
  int64_t weight = 0;  ///< The sum.
  bool is_new = false;
  TreePath path = 0;
};

/// Adds an item to a tree, whose root is null if it is empty. Pages that are shared are copied first.
TreeChange add_to_tree(PagePtr& root, const TreeNode::Item& item);

/// The same with no search of inner nodes, if the item belongs in the leaf at `path` and only that leaf need change.
std::optional<TreeChange> try_add_along(Page& root, TreePath path, const TreeNode::Item& item);

struct TreeErasure {
  size_t entries = 0;
  size_t key_bytes = 0;
  bool may_go_on = false;  ///< No later key is left in the leaf.
};

/// Erases the entry `first` and those after it in its leaf that are less than `end`. An empty `end` is no limit.
TreeErasure erase_in_leaf(PagePtr& root, std::string_view first, std::string_view end);

}  // namespace freshet
