#include "storage/ordered_table.h"

#include <algorithm>
#include <string>

#include "common/error.h"
#include "storage/bytes.h"

namespace freshet {
namespace {

using Item = TreeNode::Item;

/// A node below kUnderfull joins a neighbour, unless the two would be so full that they might split again at once.
constexpr size_t kUnderfull = TreeNode::kCapacity / 3;
constexpr size_t kMaxMerged = TreeNode::kCapacity * 7 / 8;

const TreeNode* first_leaf(const TreeNode* node) {
  while (node != nullptr && !node->is_leaf()) node = node->child(0);
  return node;
}

const TreeNode* last_leaf(const TreeNode* node) {
  while (node != nullptr && !node->is_leaf()) node = node->child(node->count() - 1);
  return node;
}

std::string_view last_key(const TreeNode& leaf) { return leaf.key(leaf.count() - 1); }

/// The leaf where a key belongs, and the subtrees that lie next to it, if any do.
struct Neighbourhood {
  const TreeNode* before = nullptr;
  const TreeNode* leaf = nullptr;
  const TreeNode* after = nullptr;
};

Neighbourhood descend(const TreeNode* node, std::string_view key) {
  Neighbourhood around;
  while (!node->is_leaf()) {
    const size_t index = node->child_for(key);
    if (index > 0) around.before = node->child(index - 1);
    if (index + 1 < node->count()) around.after = node->child(index + 1);
    node = node->child(index);
    node->prefetch();
  }
  around.leaf = node;
  return around;
}

/// The parent's item for `right`, with the shortest key that tells it from `left`.
Item separator(const TreeNode& left, TreeNode& right) {
  const std::string_view first = first_leaf(&right)->key(0);
  return {.key = first.substr(0, common_prefix_size(last_key(*last_leaf(&left)), first) + 1), .child = &right};
}

void collect_items(const TreeNode& node, std::vector<Item>& items) {
  items.reserve(items.size() + node.count() + 1);
  for (size_t i = 0; i < node.count(); ++i) items.push_back(node.item(i));
}

/// What a node has become that had no room. Both are null if it had.
struct Split {
  TreeNodePtr left;
  TreeNodePtr right;
};

/// An ascending run splits a node where it stands, and so leaves full nodes behind. Anything else splits it in half.
Split split(TreeNode& node, size_t index, const Item& item) {
  const bool in_run = node.continues_run(index);
  if (in_run && index == node.count()) {
    node.end_run();
    return {TreeNodePtr::share(&node), TreeNode::create(node.height(), {&item, 1})};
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
  return {TreeNode::create(node.height(), std::span(items).first(left_count)),
          TreeNode::create(node.height(), std::span(items).subspan(left_count))};
}

Split insert(TreeNode& node, size_t index, const Item& item) {
  if (!node.has_room(item)) return split(node, index, item);
  node.insert(index, item);
  return {};
}

/// Makes one node of the children `index` and `index + 1`, if they fit.
bool try_merge(TreeNode& parent, size_t index) {
  const TreeNode& left = *parent.child(index);
  const TreeNode& right = *parent.child(index + 1);
  Item first_of_right = right.item(0);
  const size_t others = left.used() + right.used() - TreeNode::cost(first_of_right);
  if (!right.is_leaf()) {  // Its first key is about to be looked at.
    first_of_right = parent.item(index + 1);
    first_of_right.child = right.child(0);
  }
  if (others + TreeNode::cost(first_of_right) > kMaxMerged) return false;

  std::vector<Item> items;
  collect_items(left, items);
  collect_items(right, items);
  items[left.count()] = first_of_right;
  parent.set_child(index, TreeNode::create(left.height(), items));
  parent.erase(index + 1);
  return true;
}

void mend_child(TreeNode& parent, size_t index) {
  const TreeNode& child = *parent.child(index);
  if (child.count() == 0) {
    parent.erase(index);
  } else if (child.used() < kUnderfull) {
    if (index > 0 && try_merge(parent, index - 1)) return;
    if (index + 1 < parent.count()) try_merge(parent, index);
  }
}

/// One call of OrderedTable::add(), on nodes that are not shared.
struct Addition {
  Item item;  ///< Its weight becomes the sum.
  bool is_new = false;
  bool is_greatest = true;

  Split apply(TreeNode& node) {
    if (node.is_leaf()) return apply_to_leaf(node);
    const size_t index = node.child_for(item.key);
    is_greatest &= index + 1 == node.count();
    TreeNode* child = node.child(index);
    child->prefetch();
    if (child->is_shared()) {
      node.set_child(index, child->clone());
      child = node.child(index);
    }
    Split halves = apply(*child);
    if (halves.right) {
      const Item right = separator(*halves.left, *halves.right);
      node.set_child(index, std::move(halves.left));
      return insert(node, index + 1, right);
    }
    if (item.weight == 0) mend_child(node, index);
    return {};
  }

  Split apply_to_leaf(TreeNode& leaf) {
    const auto [index, found] = leaf.find(item.key);
    is_new = !found;
    is_greatest &= index == leaf.count();
    if (found) {
      if (__builtin_add_overflow(item.weight, leaf.weight(index), &item.weight)) {
        throw Error(sqlstate::kNumericValueOutOfRange, "the number of copies of a row is out of range");
      }
      if (item.weight != 0 && leaf.try_set_weight(index, item.weight)) return {};
      item.shard = leaf.shard(index);
      leaf.erase(index);
    }
    return item.weight != 0 ? insert(leaf, index, item) : Split{};
  }
};

using Nodes = std::vector<const TreeNode*>;

void remove_common(Nodes& a, Nodes& b) {
  if (a.empty() || b.empty()) return;
  const auto sorted = [](Nodes nodes) {
    std::ranges::sort(nodes);
    return nodes;
  };
  Nodes common;
  std::ranges::set_intersection(sorted(a), sorted(b), std::back_inserter(common));
  const auto is_common = [&](const TreeNode* node) { return std::ranges::binary_search(common, node); };
  std::erase_if(a, is_common);
  std::erase_if(b, is_common);
}

Nodes children_of(const Nodes& parents) {
  Nodes children;
  for (const TreeNode* parent : parents) {
    for (size_t i = 0; i < parent->count(); ++i) children.push_back(parent->child(i));
  }
  return children;
}

std::vector<TreeNodePtr> parents_of(const std::vector<TreeNodePtr>& children) {
  std::vector<TreeNodePtr> parents;
  for (size_t i = 0; i < children.size(); ++i) {
    const Item item = i == 0 ? Item{.child = children[i].get()} : separator(*children[i - 1], *children[i]);
    if (parents.empty() || !parents.back()->has_room(item)) {
      parents.push_back(TreeNode::create(children[i]->height() + 1, {}));
    }
    parents.back()->insert(parents.back()->count(), item);
  }
  return parents;
}

}  // namespace

void OrderedTable::Cursor::next_leaf() {
  // Searching again, once a leaf, costs less than having every seek record its path.
  leaf_ = first_leaf(descend(root_, last_key(*leaf_)).after);
  if (leaf_ != nullptr) leaf_->prefetch();
  index_ = 0;
}

int64_t OrderedTable::add(std::string_view key, int64_t weight, Shard shard) {
  Addition addition{{.key = key, .weight = weight, .shard = shard}};
  if (ascending_ && weight != 0 && try_append(addition.item)) return weight;

  if (!root_) root_ = TreeNode::create(0, {});
  if (root_->is_shared()) root_ = root_->clone();
  if (const Split halves = addition.apply(*root_); halves.right) {
    const Item children[] = {{.child = halves.left.get()}, separator(*halves.left, *halves.right)};
    root_ = TreeNode::create(halves.left->height() + 1, children);
  }
  while (!root_->is_leaf() && root_->count() == 1) root_ = TreeNodePtr::share(root_->child(0));
  if (root_->count() == 0) root_ = {};

  if (addition.is_new) ++size_;
  if (addition.item.weight == 0) --size_;
  ascending_ = addition.is_greatest;
  return addition.item.weight;
}

bool OrderedTable::try_append(const Item& item) {
  TreeNode* node = root_.get();
  if (node == nullptr) return false;
  while (!node->is_shared() && !node->is_leaf()) node = node->child(node->count() - 1);
  if (!node->is_leaf() || node->is_shared() || !node->has_room(item) || item.key <= last_key(*node)) return false;
  node->insert(node->count(), item);
  ++size_;
  return true;
}

OrderedTable::Cursor OrderedTable::seek(std::string_view key) const {
  if (!root_) return {};
  const Neighbourhood around = descend(root_.get(), key);
  const size_t index = around.leaf->find(key).index;
  if (index < around.leaf->count()) return {root_.get(), around.leaf, index};
  return {root_.get(), first_leaf(around.after), 0};
}

OrderedTable::Cursor OrderedTable::last_with_prefix(std::string_view prefix) const {
  if (!root_) return {};
  const std::string bound = prefix_end(prefix);
  Neighbourhood around{.before = root_.get()};
  size_t end = 0;
  if (!bound.empty()) {
    around = descend(root_.get(), bound);
    end = around.leaf->find(bound).index;
  }
  if (end == 0) {
    if (around.before == nullptr) return {};
    around.leaf = last_leaf(around.before);
    end = around.leaf->count();
  }
  if (!around.leaf->key(end - 1).starts_with(prefix)) return {};
  return {root_.get(), around.leaf, end - 1};
}

OrderedTable::Difference OrderedTable::difference_from(const OrderedTable& before) const {
  const int old_height = before.root_ ? before.root_->height() : -1;
  const int new_height = root_ ? root_->height() : -1;
  Nodes removed;
  Nodes added;
  // A node never changes its height, so what the trees share shows up level by level.
  for (int height = std::max(old_height, new_height); height >= 0; --height) {
    removed = height == old_height ? Nodes{before.root_.get()} : children_of(removed);
    added = height == new_height ? Nodes{root_.get()} : children_of(added);
    remove_common(removed, added);
  }
  return {std::move(removed), std::move(added)};
}

OrderedTable OrderedTable::of_leaves(std::vector<TreeNodePtr> leaves) {
  OrderedTable table;
  if (leaves.empty()) return table;
  for (const TreeNodePtr& leaf : leaves) table.size_ += leaf->count();
  std::ranges::sort(leaves, {}, [](const TreeNodePtr& leaf) { return leaf->key(0); });
  std::vector<TreeNodePtr> level = std::move(leaves);
  while (level.size() > 1) level = parents_of(level);
  table.root_ = std::move(level.front());
  return table;
}

}  // namespace freshet
