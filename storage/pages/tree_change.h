#pragma once

#include "storage/pages/page.h"

namespace freshet {

/// What adding to the weight of a key has come to.
struct TreeChange {
  int64_t weight = 0;  ///< The sum.
  bool is_new = false;
  bool is_greatest = true;
};

/// Adds an item to a tree, whose root is null if it is empty. Pages that are shared are copied first.
TreeChange add_to_tree(PagePtr& root, const TreeNode::Item& item);

/// The same for an item that goes after all others, if no page need be copied, split or read for it.
bool try_append_to_tree(Page& root, const TreeNode::Item& item);

}  // namespace freshet
