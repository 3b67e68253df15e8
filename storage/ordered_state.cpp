#include "storage/ordered_state.h"

#include <algorithm>
#include <queue>

#include "common/archive.h"
#include "storage/bytes.h"

// A table is stored leaf by leaf, so the work is per leaf rather than per entry, and no key of a user's becomes a key
// of RocksDB's. After the prefix, the keys are
//   'p' and a page number, in 8 bytes, big-endian: a page;
//   's': the summary, which is the number of parts and the next page number, as an archive.
// Page numbers only grow, so new pages overlap nothing that is stored, and seldom need compacting.
//
// A page is a byte that is 1 if the next page continues it, and then bytes of a leaf; only long keys need several.
// A leaf is the index of its part, then for each entry the key's size, the zigzag weight, the shard in a byte, and the
// key. Those numbers are varints. Leaves are in no order.

namespace freshet {
namespace {

constexpr char kPageTag = 'p';
constexpr char kSummaryTag = 's';
constexpr size_t kMaxPageBytes = size_t{1} << 20;

TreeNodePtr read_leaf(Reader& reader, std::vector<TreeNode::Item>& items) {
  items.clear();
  size_t cost = 0;
  do {
    TreeNode::Item& item = items.emplace_back();
    const uint64_t key_size = reader.varint();
    item.weight = unzigzag(reader.varint());
    item.shard = static_cast<Shard>(reader.bytes(1).front());
    item.key = reader.bytes(key_size);
    cost += TreeNode::cost(item);
    if (cost > TreeNode::kCapacity) Reader::corrupt();
  } while (!reader.at_end());
  return TreeNode::create(0, items);
}

/// Merges the old parts, so that each new one gets its keys in ascending order.
std::vector<OrderedTable> spread(const std::vector<OrderedTable>& old_parts, size_t count) {
  using Cursor = OrderedTable::Cursor;
  const auto is_later = [](const Cursor& a, const Cursor& b) { return a.entry().key > b.entry().key; };
  std::priority_queue<Cursor, std::vector<Cursor>, decltype(is_later)> cursors;
  for (const OrderedTable& part : old_parts) {
    if (!part.empty()) cursors.push(part.seek({}));
  }
  std::vector<OrderedTable> parts(count);
  while (!cursors.empty()) {
    Cursor cursor = cursors.top();
    cursors.pop();
    const OrderedTable::Entry entry = cursor.entry();
    parts[owner_of(entry.shard, count)].add(entry.key, entry.weight, entry.shard);
    cursor.next();
    if (cursor.valid()) cursors.push(cursor);
  }
  return parts;
}

}  // namespace

OrderedState::OrderedState(const KeyValueStore& store, std::string prefix) : store_(store), prefix_(std::move(prefix)) {
  if (const auto summary = store_.get(prefix_ + kSummaryTag)) Reader{*summary}(stored_parts_, next_page_);
}

std::string OrderedState::page_key(uint64_t page) const {
  return (prefix_ + kPageTag).append(bytes_of(swap_bytes(page)));
}

std::vector<OrderedTable> OrderedState::load(size_t parts) {
  parts_ = read_parts();
  std::vector<OrderedTable> tables;
  tables.reserve(parts_.size());
  for (const Part& part : parts_) tables.push_back(part.snapshot);
  if (tables.size() == parts) return tables;
  parts_.clear();
  return spread(tables, parts);
}

std::vector<OrderedState::Part> OrderedState::read_parts() const {
  std::vector<Part> parts(stored_parts_);
  std::vector<std::vector<TreeNodePtr>> leaves(stored_parts_);
  std::vector<TreeNode::Item> items;
  std::string bytes;
  PageRun run;
  store_.scan(prefix_ + kPageTag, [&](std::string_view key, std::string_view page) {
    if (key.size() != sizeof(uint64_t) || page.empty()) Reader::corrupt();
    if (run.count++ == 0) run.first = head_of<uint64_t>(key, 0);
    bytes += page.substr(1);
    if (page.front() != 0) return;

    Reader reader(bytes);
    const uint64_t part = reader.varint();
    if (part >= parts.size()) Reader::corrupt();
    leaves[part].push_back(read_leaf(reader, items));
    parts[part].pages.emplace(leaves[part].back().get(), std::exchange(run, {}));
    bytes.clear();
  });
  if (run.count != 0) Reader::corrupt();
  for (size_t i = 0; i < parts.size(); ++i) parts[i].snapshot = OrderedTable::of_leaves(std::move(leaves[i]));
  return parts;
}

void OrderedState::save(KeyValueStore::Update& update, std::vector<OrderedTable> parts) {
  if (parts_.size() != parts.size() || parts_.empty()) {
    if (next_page_ > 0) update.erase_range(page_key(0), page_key(next_page_));
    parts_.assign(parts.size(), {});
  }

  std::vector<PageRun> gone;
  std::vector<std::vector<const TreeNode*>> added;
  for (size_t i = 0; i < parts.size(); ++i) {
    OrderedTable::Difference difference = parts[i].difference_from(parts_[i].snapshot);
    for (const TreeNode* leaf : difference.removed) gone.push_back(parts_[i].pages.extract(leaf).mapped());
    added.push_back(std::move(difference.added));
    parts_[i].snapshot = std::move(parts[i]);
  }

  std::ranges::sort(gone, {}, &PageRun::first);
  for (const PageRun& run : gone) {
    for (uint64_t i = 0; i < run.count; ++i) update.erase(page_key(run.first + i));
  }
  const uint64_t first_new_page = next_page_;
  std::string buffer;
  for (size_t i = 0; i < parts_.size(); ++i) {
    for (const TreeNode* leaf : added[i]) parts_[i].pages.emplace(leaf, write_leaf(update, i, *leaf, buffer));
  }
  if (next_page_ == first_new_page && stored_parts_ == parts_.size()) return;
  stored_parts_ = parts_.size();
  update.skip();
  update.put(prefix_ + kSummaryTag, to_bytes(stored_parts_, next_page_));
}

OrderedState::PageRun OrderedState::write_leaf(KeyValueStore::Update& update, size_t part, const TreeNode& leaf,
                                               std::string& buffer) {
  const uint64_t first = next_page_;
  const auto write_page = [&](bool continued) {
    buffer.front() = continued ? 1 : 0;
    update.put(page_key(next_page_++), buffer);
    buffer.resize(1);
  };
  buffer.resize(1);
  put_varint(buffer, part);
  for (size_t i = 0; i < leaf.count(); ++i) {
    std::string_view key = leaf.key(i);
    put_varint(buffer, key.size());
    put_varint(buffer, zigzag(leaf.weight(i)));
    buffer.push_back(static_cast<char>(leaf.shard(i)));
    while (buffer.size() + key.size() > kMaxPageBytes) {
      const std::string_view piece = key.substr(0, kMaxPageBytes - std::min(buffer.size(), kMaxPageBytes));
      buffer += piece;
      key.remove_prefix(piece.size());
      write_page(/*continued=*/true);
    }
    buffer += key;
  }
  write_page(/*continued=*/false);
  return {first, next_page_ - first};
}

}  // namespace freshet
