#pragma once

#include <span>

#include "storage/pages/page_store.h"

namespace freshet {

/// Gives an address to every page of these trees that has none, so that a root's address names its whole tree. Subtrees
/// that have not changed are not visited.
void store_trees(std::span<Page* const> roots);

/// Reads the inner nodes of a stored tree. Its leaves stay on disk until they are needed.
PagePtr open_tree(const PageStore& store, PageAddress root, int height);

}  // namespace freshet
