#include "storage/pages/tree_change.h"

#include <string>
#include <vector>

#include "common/error.h"
#include "storage/bytes.h"
#include "storage/pages/page_cache.h"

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

int shift_in_path(const TreeNode& inner) { return 8 * ((inner.height() - 1) % 8); }

/// A key of an inner node that bounds a leaf, or none.
struct Fence {
  const TreeNode* node = nullptr;
  size_t index = 0;

  bool is_after(std::string_view key) const { return node != nullptr && key < node->key(index); }
  bool is_reached_by(std::string_view key) const { return node != nullptr && key >= node->key(index); }
};

/// Takes an edit of one leaf down to it, and what follows from that back up. Works on pages that are not shared.
/// The edit is called with the leaf's page, its node and its upper fence, and gives a Split.
template <class Edit>
struct Descent {
  std::string_view key;
  const Edit& edit;
  TreePath path = 0;
  Fence upper;
  bool has_shrunk = false;
  size_t used = 0;  ///< If so: by the node that was changed last.

  Split apply(Page& page) {
    if (page.is_leaf()) return apply_to_leaf(page);
    TreeNode& node = page.inner();
    node.prefetch();
    page.forget_address();
    const size_t index = node.child_for(key);
    if (node.child(index)->is_shared()) node.set_child(index, node.child(index)->copy());
    if (index + 1 < node.count()) upper = {&node, index + 1};
    const Split halves = apply(*node.child(index));
    path |= TreePath{index + (halves.right && key >= halves.separator ? 1 : 0)} << shift_in_path(node);
    if (halves.right) {
      node.set_child(index, halves.left);
      return insert(page, node, index + 1, halves.item_of_right());
    }
    if (!has_shrunk) return {};
    mend_child(node, index, used);
    used = node.used();
    return {};
  }

  Split apply_to_leaf(Page& page) {
    const Pin leaf(&page);
    leaf->prefetch();
    page.forget_address();
    const size_t count = leaf->count();
    Split halves = edit(page, *leaf, upper);
    has_shrunk = !halves.right && (leaf->count() < count || leaf->count() == 0);
    used = leaf->used();
    return halves;
  }
};

template <class Edit>
TreePath edit_leaf(PagePtr& root, std::string_view key, const Edit& edit) {
  if (root->is_shared()) root = root->copy();
  const int height = root->height();
  Descent<Edit> descent{key, edit};
  if (const Split halves = descent.apply(*root); halves.right) {
    const Item children[] = {{.child = halves.left.get()}, halves.item_of_right()};
    root = new_page(height + 1, children);
  } else if (descent.has_shrunk) {
    if (descent.used == 0) root = {};
    while (root && !root->is_leaf() && root->inner().count() == 1) root = PagePtr::share(root->inner().child(0));
  }
  return descent.path;
}

int64_t sum_of_weights(int64_t a, int64_t b) {
  if (int64_t sum = 0; !__builtin_add_overflow(a, b, &sum)) return sum;
  throw Error(sqlstate::kNumericValueOutOfRange, "the number of copies of a row is out of range");
}

/// Counts an entry that comes or goes.
void note(TreeChange& change, std::string_view key, int64_t sign) {
  change.entries += sign;
  change.key_bytes += sign * std::ssize(key);
}

}  // namespace

TreeChange add_in_leaf(PagePtr& root, std::span<const TreeEntry> changes, int64_t* sums) {
  constexpr size_t kAhead = 8;
  PageCache::make_room();
  PageCache::count_search();
  if (!root) root = new_page(0, {});
  TreeChange change;
  change.path = edit_leaf(root, changes.front().key, [&](Page& page, TreeNode& leaf, Fence upper) -> Split {
    std::optional<size_t> guess;  // Keys often come in runs, with nothing stored between them.
    for (size_t& i = change.taken; i < changes.size();) {
      if (i + kAhead < changes.size()) prefetch(changes[i + kAhead].key);
      Item sum{.key = changes[i].key, .weight = changes[i].weight, .shard = changes[i].shard};
      const bool is_next = guess && (*guess == leaf.count() || sum.key < leaf.key(*guess));
      const auto [index, found] = is_next ? TreeNode::Position{*guess, false} : leaf.find(sum.key);
      guess.reset();
      if (i > 0 && index == leaf.count() && upper.is_reached_by(sum.key)) break;
      if (found) {
        // One that is to throw waits for the next call, so that those before it are counted.
        if (int64_t total = 0; i > 0 && __builtin_add_overflow(sum.weight, leaf.weight(index), &total)) break;
        sum.weight = sum_of_weights(sum.weight, leaf.weight(index));
      }
      if (sums != nullptr) sums[i] = sum.weight;
      ++i;
      if (found) {
        if (sum.weight != 0 && leaf.try_set_weight(index, sum.weight)) continue;
        sum.shard = leaf.shard(index);
        leaf.erase(index);
        note(change, sum.key, -1);
      }
      if (sum.weight == 0) continue;
      note(change, sum.key, 1);
      if (!leaf.has_room(sum)) return split(page, leaf, index, sum);
      leaf.insert(index, sum);
      guess = index + 1;
    }
    return {};
  });
  return change;
}

std::optional<TreeChange> try_add_along(Page& root, TreePath path, const TreeEntry& change, int64_t& sum) {
  Page* page = &root;
  Fence lower;
  Fence upper;
  while (true) {
    if (page->is_shared() || page->address()) return std::nullopt;
    if (page->is_leaf()) break;
    const TreeNode& node = page->inner();
    const size_t index = static_cast<uint8_t>(path >> shift_in_path(node));
    if (index >= node.count()) return std::nullopt;
    if (index > 0) lower = {&node, index};
    if (index + 1 < node.count()) upper = {&node, index + 1};
    page = node.child(index);
  }

  const Pin leaf(page);
  page->forget_address();  // It may have been evicted just now.
  const auto [index, found] = leaf->find(change.key);
  TreeChange done{.taken = 1, .path = path};
  sum = found ? sum_of_weights(change.weight, leaf->weight(index)) : change.weight;
  if (!found) {
    const Item item{.key = change.key, .weight = sum, .shard = change.shard};
    if (sum == 0 || !leaf->has_room(item)) return std::nullopt;
    if (index == 0 && lower.is_after(item.key)) return std::nullopt;
    if (index == leaf->count() && upper.is_reached_by(item.key)) return std::nullopt;
    leaf->insert(index, item);
    note(done, item.key, 1);
  } else if (sum != 0) {
    if (!leaf->try_set_weight(index, sum)) return std::nullopt;
  } else {
    if (leaf->used() < kUnderfull + TreeNode::cost(leaf->item(index))) return std::nullopt;
    leaf->erase(index);
    note(done, change.key, -1);
  }
  return done;
}

TreeErasure erase_in_leaf(PagePtr& root, std::string_view first, std::string_view end) {
  TreeErasure erased;
  edit_leaf(root, first, [&](Page& /*page*/, TreeNode& leaf, Fence /*upper*/) {
    const size_t from = leaf.find(first).index;
    const size_t to = end.empty() ? leaf.count() : leaf.find(end).index;
    erased = {.entries = to - from, .may_go_on = to == leaf.count()};
    // Records mostly lie in the opposite order, so from the back few need to move.
    for (size_t i = to; i-- > from;) {
      erased.key_bytes += leaf.key(i).size();
      leaf.erase(i);
    }
    return Split{};
  });
  return erased;
}

}  // namespace freshet
