#include "storage/pages/tree_change.h"

#include <string>
#include <vector>

#include "common/error.h"
#include "storage/bytes.h"

namespace freshet {
namespace {

using Item = TreeNode::Item;

/// A node below kUnderfull joins a neighbour, unless the two would be so full that they might split again at once.
constexpr size_t kUnderfull = TreeNode::kCapacity / 3;
constexpr size_t kMaxMerged = TreeNode::kCapacity * 7 / 8;

/// Only for a leaf as empty as this is a neighbour read from disk.
constexpr size_t kWorthReading = TreeNode::kCapacity / 8;

void collect_items(const TreeNode& node, std::vector<Item>& items) {
  items.reserve(items.size() + node.count() + 1);
  for (size_t i = 0; i < node.count(); ++i) items.push_back(node.item(i));
}

/// What a node has become that had no room. Both are null if it had.
struct Split {
  PagePtr left;
  PagePtr right;
  std::string separator;

  Item item_of_right() const { return {.key = separator, .child = right.get()}; }
};

/// Between leaves, the shortest key that tells them apart.
std::string separator(const TreeNode& node, std::string_view last_of_left, std::string_view first_of_right) {
  return std::string(node.is_leaf() ? first_of_right.substr(0, common_prefix_size(last_of_left, first_of_right) + 1)
                                    : first_of_right);
}

PagePtr new_page(int height, std::span<const Item> items) { return Page::create(TreeNode::create(height, items)); }

/// An ascending run splits a node where it stands, and so leaves full nodes behind. Anything else splits it in half.
Split split(Page& page, TreeNode& node, size_t index, const Item& item) {
  const bool in_run = node.continues_run(index);
  if (in_run && index == node.count()) {
    node.end_run();
    return {PagePtr::share(&page), new_page(node.height(), {&item, 1}), separator(node, node.key(index - 1), item.key)};
  }
  std::vector<Item> items;
  collect_items(node, items);
  items.insert(items.begin() + static_cast<ptrdiff_t>(index), item);

  const size_t half = (node.used() + TreeNode::cost(item)) / 2;
  size_t left_count = 0;
  for (size_t bytes = 0; bytes < half || (in_run && left_count <= index); ++left_count) {
    bytes += TreeNode::cost(items[left_count]);
    if (bytes > TreeNode::kCapacity) break;
  }
  return {new_page(node.height(), std::span(items).first(left_count)),
          new_page(node.height(), std::span(items).subspan(left_count)),
          separator(node, items[left_count - 1].key, items[left_count].key)};
}

Split insert(Page& page, TreeNode& node, size_t index, const Item& item) {
  if (!node.has_room(item)) return split(page, node, index, item);
  node.insert(index, item);
  return {};
}

/// Makes one node of the children `index` and `index + 1`, if they fit.
bool try_merge(TreeNode& parent, size_t index) {
  const Pin left(parent.child(index));
  const Pin right(parent.child(index + 1));
  Item first_of_right = right->item(0);
  const size_t others = left->used() + right->used() - TreeNode::cost(first_of_right);
  if (!right->is_leaf()) {  // Its first key is about to be looked at.
    first_of_right = parent.item(index + 1);
    first_of_right.child = right->child(0);
  }
  if (others + TreeNode::cost(first_of_right) > kMaxMerged) return false;

  std::vector<Item> items;
  collect_items(*left, items);
  collect_items(*right, items);
  items[left->count()] = first_of_right;
  parent.set_child(index, new_page(left->height(), items));
  parent.erase(index + 1);
  return true;
}

void mend_child(TreeNode& parent, size_t index, size_t used) {
  if (used == 0) {
    parent.erase(index);
  } else if (used < kUnderfull) {
    const auto is_at_hand = [&](size_t other) { return used < kWorthReading || parent.child(other)->is_in_memory(); };
    if (index > 0 && is_at_hand(index - 1) && try_merge(parent, index - 1)) return;
    if (index + 1 < parent.count() && is_at_hand(index + 1)) try_merge(parent, index);
  }
}

/// Works on pages that are not shared.
struct Addition {
  Item item;  ///< Its weight becomes the sum.
  bool is_new = false;
  bool is_greatest = true;
  size_t used = 0;  ///< After a removal: by the node that was changed last.

  Split apply(Page& page) {
    if (page.is_leaf()) return apply_to_leaf(page);
    TreeNode& node = page.inner();
    node.prefetch();
    page.forget_address();
    const size_t index = node.child_for(item.key);
    is_greatest &= index + 1 == node.count();
    if (node.child(index)->is_shared()) node.set_child(index, node.child(index)->copy());
    if (const Split halves = apply(*node.child(index)); halves.right) {
      node.set_child(index, halves.left);
      return insert(page, node, index + 1, halves.item_of_right());
    }
    if (item.weight != 0) return {};
    mend_child(node, index, used);
    used = node.used();
    return {};
  }

  Split apply_to_leaf(Page& page) {
    const Pin leaf(&page);
    leaf->prefetch();
    page.forget_address();
    const auto [index, found] = leaf->find(item.key);
    is_new = !found;
    is_greatest &= index == leaf->count();
    if (found) {
      if (__builtin_add_overflow(item.weight, leaf->weight(index), &item.weight)) {
        throw Error(sqlstate::kNumericValueOutOfRange, "the number of copies of a row is out of range");
      }
      if (item.weight != 0 && leaf->try_set_weight(index, item.weight)) return {};
      item.shard = leaf->shard(index);
      leaf->erase(index);
    }
    used = leaf->used();
    return item.weight != 0 ? insert(page, *leaf, index, item) : Split{};
  }
};

}  // namespace

TreeChange add_to_tree(PagePtr& root, const Item& item) {
  if (!root) root = new_page(0, {});
  if (root->is_shared()) root = root->copy();
  const int height = root->height();
  Addition addition{item};
  if (const Split halves = addition.apply(*root); halves.right) {
    const Item children[] = {{.child = halves.left.get()}, halves.item_of_right()};
    root = new_page(height + 1, children);
  } else if (addition.item.weight == 0) {
    if (addition.used == 0) root = {};
    while (root && !root->is_leaf() && root->inner().count() == 1) root = PagePtr::share(root->inner().child(0));
  }
  return {addition.item.weight, addition.is_new, addition.is_greatest};
}

bool try_append_to_tree(Page& root, const Item& item) {
  Page* page = &root;
  const auto is_writable = [&] { return !page->is_shared() && !page->address(); };
  while (is_writable() && !page->is_leaf()) page = page->inner().child(page->inner().count() - 1);
  if (!page->is_leaf() || !is_writable()) return false;
  const Pin leaf(page);
  if (!leaf->has_room(item) || item.key <= leaf->key(leaf->count() - 1)) return false;
  page->forget_address();  // It may have been evicted just now.
  leaf->insert(leaf->count(), item);
  return true;
}

}  // namespace freshet
