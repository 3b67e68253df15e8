#include "storage/ordered_table.h"

#include <algorithm>
#include <string>

#include "common/error.h"
#include "storage/bytes.h"
#include "storage/pages/page_cache.h"
#include "storage/pages/stored_tree.h"
#include "storage/pages/tree_change.h"

namespace freshet {
namespace {

constexpr size_t kLeavesReadAhead = 16;

/// An entry's slot, shard and weight.
constexpr size_t kBytesBesideKey = 10;

Page* first_leaf(Page* page) {
  while (page != nullptr && !page->is_leaf()) page = page->inner().child(0);
  return page;
}

Page* last_leaf(Page* page) {
  while (page != nullptr && !page->is_leaf()) page = page->inner().child(page->inner().count() - 1);
  return page;
}

/// The leaf where a key belongs, and the subtrees that lie next to it, if any do.
struct Neighbourhood {
  Page* before = nullptr;
  Page* leaf = nullptr;
  Page* after = nullptr;
  const TreeNode* parent = nullptr;
  size_t index = 0;  ///< Of the leaf in its parent.
};

Neighbourhood descend(Page* page, std::string_view key) {
  Neighbourhood around;
  while (!page->is_leaf()) {
    const TreeNode& node = page->inner();
    if (around.parent != nullptr) node.prefetch();
    around.parent = &node;
    around.index = node.child_for(key);
    if (around.index > 0) around.before = node.child(around.index - 1);
    if (around.index + 1 < node.count()) around.after = node.child(around.index + 1);
    page = node.child(around.index);
  }
  around.leaf = page;
  return around;
}

Pin enter(Page* leaf) {
  if (leaf == nullptr) return {};
  PageCache::count_search();
  Pin pin(leaf);
  pin->prefetch();
  return pin;
}

using Nodes = std::vector<Page*>;

void remove_common(Nodes& a, Nodes& b) {
  if (a.empty() || b.empty()) return;
  const auto sorted = [](Nodes nodes) {
    std::ranges::sort(nodes);
    return nodes;
  };
  Nodes common;
  std::ranges::set_intersection(sorted(a), sorted(b), std::back_inserter(common));
  const auto is_common = [&](Page* node) { return std::ranges::binary_search(common, node); };
  std::erase_if(a, is_common);
  std::erase_if(b, is_common);
}

Nodes children_of(const Nodes& parents) {
  Nodes children;
  for (const Page* parent : parents) {
    for (size_t i = 0; i < parent->inner().count(); ++i) children.push_back(parent->inner().child(i));
  }
  return children;
}

}  // namespace

void OrderedTable::Cursor::next_leaf() {
  // Searching again, once a leaf, costs less than having every seek record its path.
  const Neighbourhood around = descend(root_, leaf_->key(leaf_->count() - 1));
  Page* next = first_leaf(around.after);
  if (previous_leaf_ && next != nullptr &&
      !next->is_in_memory()) {  // A cursor that has come so far is likely to go on.
    Nodes ahead;
    for (size_t i = around.index + 1; i < around.parent->count() && ahead.size() < kLeavesReadAhead; ++i) {
      ahead.push_back(around.parent->child(i));
    }
    fetch(ahead);
  }
  previous_leaf_ = std::exchange(leaf_, enter(next));
  index_ = 0;
}

int64_t OrderedTable::add(std::string_view key, int64_t weight, Shard shard) {
  const Entry entry{key, weight, shard};
  int64_t sum = 0;
  std::optional<TreeChange> change = in_order_ && root_ ? try_add_along(*root_, last_path_, entry, sum) : std::nullopt;
  if (!change) {
    change = add_in_leaf(root_, {&entry, 1}, &sum);
    in_order_ = change->path - last_path_ <= 1;
    last_path_ = change->path;
  }
  count(*change);
  return sum;
}

void OrderedTable::add_sorted(std::span<const Entry> changes, int64_t* sums) {
  for (size_t done = 0, fetched = 0; done < changes.size();) {
    if (done >= fetched) {
      fetch_ahead(changes.subspan(done), 0, &Entry::key);
      fetched = done + kFetchedAtOnce;
    }
    const TreeChange change = add_in_leaf(root_, changes.subspan(done), sums != nullptr ? sums + done : nullptr);
    count(change);
    done += change.taken;
  }
}

void OrderedTable::count(const TreeChange& change) {
  size_ += static_cast<size_t>(change.entries);
  bytes_ += static_cast<size_t>(change.key_bytes) + static_cast<size_t>(change.entries) * kBytesBesideKey;
}

void OrderedTable::in_blocks(const std::function<void(std::span<const Entry>)>& visit) const {
  constexpr size_t kBlockBytes = size_t{64} << 10;
  std::vector<Pin> leaves;
  std::vector<Entry> entries;
  size_t bytes = 0;
  for (Cursor cursor = seek({}); cursor.valid();) {
    const Pin& leaf = leaves.emplace_back(cursor.leaf_);
    for (size_t i = 0; i < leaf->count(); ++i) entries.push_back({leaf->key(i), leaf->weight(i), leaf->shard(i)});
    bytes += leaf->memory_bytes();
    cursor.next_leaf();
    if (cursor.valid() && bytes < kBlockBytes) continue;
    visit(entries);
    entries.clear();
    leaves.clear();
    bytes = 0;
  }
}

void OrderedTable::erase(std::string_view begin, std::string_view end) {
  std::string first;
  for (bool goes_on = true; goes_on;) {
    if (const Cursor cursor = seek(begin); cursor.valid() && (end.empty() || cursor.entry().key < end)) {
      first = cursor.entry().key;
    } else {
      return;
    }
    PageCache::make_room();
    const TreeErasure erased = erase_in_leaf(root_, first, end);
    size_ -= erased.entries;
    bytes_ -= erased.key_bytes + erased.entries * kBytesBesideKey;
    goes_on = erased.may_go_on;
  }
}

void OrderedTable::erase_prefix(std::string_view prefix) { erase(prefix, prefix_end(prefix)); }

void OrderedTable::seek(std::string_view key, Cursor& near) const {
  if (near.valid()) {
    const auto [index, found] = near.leaf_->find(key);
    if (found || (index > 0 && index < near.leaf_->count())) {
      near.index_ = index;
      return;
    }
  }
  near = seek(key);
}

OrderedTable::Cursor OrderedTable::seek(std::string_view key) const {
  if (!root_) return {};
  const Neighbourhood around = descend(root_.get(), key);
  Pin leaf = enter(around.leaf);
  const size_t index = leaf->find(key).index;
  if (index < leaf->count()) return {root_.get(), std::move(leaf), index};
  return {root_.get(), enter(first_leaf(around.after)), 0};
}

OrderedTable::Cursor OrderedTable::last_with_prefix(std::string_view prefix) const {
  if (!root_) return {};
  const std::string bound = prefix_end(prefix);
  Page* before = root_.get();
  Pin leaf;
  size_t end = 0;
  if (!bound.empty()) {
    const Neighbourhood around = descend(root_.get(), bound);
    before = around.before;
    leaf = enter(around.leaf);
    end = leaf->find(bound).index;
  }
  if (end == 0) {
    if (before == nullptr) return {};
    leaf = enter(last_leaf(before));
    end = leaf->count();
  }
  if (!leaf->key(end - 1).starts_with(prefix)) return {};
  return {root_.get(), std::move(leaf), end - 1};
}

bool OrderedTable::is_worth_fetching() const { return root_ && PageCache::is_missing(); }

void OrderedTable::note_if_on_disk(std::string_view key, std::vector<Page*>& leaves) const {
  Page* leaf = descend(root_.get(), key).leaf;
  if (!leaf->is_in_memory() && (leaves.empty() || leaves.back() != leaf)) leaves.push_back(leaf);
}

/// A leaf that cannot be read is reported only if it turns out to be needed.
void OrderedTable::fetch(std::span<Page* const> leaves) {
  if (leaves.size() < 2) return;
  try {
    PageCache::read(leaves);
  } catch (const Error&) {
    return;
  }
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

std::vector<OrderedTable::Stored> OrderedTable::store(std::span<const OrderedTable> tables) {
  Nodes roots;
  for (const OrderedTable& table : tables) {
    if (table.root_) roots.push_back(table.root_.get());
  }
  store_trees(roots);
  std::vector<Stored> stored(tables.size());
  for (size_t i = 0; i < tables.size(); ++i) {
    const OrderedTable& table = tables[i];
    if (!table.root_) continue;
    stored[i] = {table.root_->address().bits, static_cast<uint32_t>(table.root_->height()), table.size_, table.bytes_};
  }
  return stored;
}

OrderedTable OrderedTable::open(const PageStore& store, const Stored& stored) {
  OrderedTable table;
  if (stored.root != 0) table.root_ = open_tree(store, {stored.root}, static_cast<int>(stored.height));
  table.size_ = stored.size;
  table.bytes_ = stored.bytes;
  return table;
}

}  // namespace freshet
