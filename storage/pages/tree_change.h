#pragma once

#include <optional>

#include "storage/pages/page.h"

namespace freshet {

/// A guess at the way to a leaf: the index of a child in each byte, the lowest for the leaf's parent.
using TreePath = uint64_t;

/// What adding to the weights of some keys has come to.
struct TreeChange {
  size_t taken = 0;
  int64_t entries = 0;  ///< More than before.
  int64_t key_bytes = 0;
  TreePath path = 0;
};

/// Adds the first of `changes` to a tree, whose root is null if it is empty, and those after it that belong in the same
/// leaf and fit. Their keys ascend strictly. `sums` is null, or gets the new weights. Shared pages are copied first.
TreeChange add_in_leaf(PagePtr& root, std::span<const TreeEntry> changes, int64_t* sums);

/// Adds one with no search of inner nodes, if it belongs in the leaf at `path` and only that leaf need change.
std::optional<TreeChange> try_add_along(Page& root, TreePath path, const TreeEntry& change, int64_t& sum);

struct TreeErasure {
  size_t entries = 0;
  size_t key_bytes = 0;
  bool may_go_on = false;  ///< No later key is left in the leaf.
};

/// Erases the entry `first` and those after it in its leaf that are less than `end`. An empty `end` is no limit.
TreeErasure erase_in_leaf(PagePtr& root, std::string_view first, std::string_view end);

}  // namespace freshet
