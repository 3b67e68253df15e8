#include "storage/pages/tree_node.h"

#include <algorithm>
#include <new>

#include "storage/bytes.h"
#include "storage/memory_budget.h"
#include "storage/pages/page.h"

namespace freshet {
namespace {

constexpr size_t kHeadBytes = sizeof(TreeNode) - TreeNode::kCapacity;

MemoryUse use_of(const TreeNode& node) { return node.is_leaf() ? MemoryUse::Leaves : MemoryUse::Branches; }

/// The allocator rounds sizes up by about a sixteenth.
size_t memory_of(const TreeNode::LongKey& key) { return sizeof key + key.size + key.size / 16; }

TreeNode::LongKey* share_long_key(const TreeNode::Item& item) {
  if (item.long_key != nullptr) {
    item.long_key->references.fetch_add(1, std::memory_order_relaxed);
    return item.long_key;
  }
  auto* key = new (operator new(sizeof(TreeNode::LongKey) + item.key.size())) TreeNode::LongKey{1, item.key.size()};
  item.key.copy(reinterpret_cast<char*>(key + 1), item.key.size());
  charge_memory(MemoryUse::Leaves, static_cast<int64_t>(memory_of(*key)));
  return key;
}

}  // namespace

static_assert(sizeof(TreeNode) == 2048);

size_t TreeNode::cost(const Item& item) {
  const size_t payload = item.child != nullptr ? sizeof(void*) : is_narrow(item.weight) ? 2 : 2 + sizeof(int64_t);
  return sizeof(Slot) + key_bytes(item.key.size()) + payload;
}

TreeNode::TreeNode(int height) : height_(static_cast<uint8_t>(height)) {
  charge_memory(use_of(*this), sizeof(TreeNode));
}

TreeNode::~TreeNode() {
  if (!is_leaf() || had_long_key_) {
    for (size_t i = 0; i < count_; ++i) release_item(i);
  }
  charge_memory(use_of(*this), -int64_t{sizeof(TreeNode)});
}

std::unique_ptr<TreeNode> TreeNode::create(int height, std::span<const Item> items) {
  std::unique_ptr<TreeNode> node(new TreeNode(height));
  if (items.size() > node->first_searched()) {
    const std::string_view first = items[node->first_searched()].key.substr(0, kMaxPrefix);
    node->set_prefix(first.substr(0, common_prefix_size(first, items.back().key)));
  }
  for (const Item& item : items) node->place(node->count_, item);
  return node;
}

std::unique_ptr<TreeNode> TreeNode::clone() const {
  std::unique_ptr<TreeNode> copy(new TreeNode(height_));
  copy->count_ = count_;
  copy->records_ = records_;
  copy->run_end_ = run_end_;
  copy->had_long_key_ = had_long_key_;
  copy->prefix_size_ = prefix_size_;
  std::memcpy(copy->prefix_, prefix_, sizeof prefix_);
  std::memcpy(copy->slots_, slots_, sizeof slots_);
  if (is_leaf() && !had_long_key_) return copy;
  if (!is_leaf()) {
    // Atomic updates do not overlap their cache misses.
    for (size_t i = 0; i < count_; ++i) __builtin_prefetch(child(i), 1);
  }
  for (size_t i = 0; i < count_; ++i) {
    if (LongKey* key = long_key(i)) key->references.fetch_add(1, std::memory_order_relaxed);
    if (!is_leaf()) child(i)->retain();
  }
  return copy;
}

// The stored form is the head, the slots, the records and then the long keys. In place of its pointer, a long key has
// its size and a child its address.
void TreeNode::encode(std::string& out) const {
  out.append(reinterpret_cast<const char*>(this), kHeadBytes + count_ * sizeof(Slot));
  const size_t records = out.size();
  out.append(bytes() + records_, kCapacity - records_);
  if (is_leaf() && !had_long_key_) return;
  const auto stored = [&](size_t offset) { return out.data() + records + (offset - records_); };
  for (size_t i = 0; i < count_; ++i) {
    if (!is_leaf()) store_bytes(stored(payload(i)), child(i)->address().bits);
    if (long_key(i) == nullptr) continue;
    std::memset(stored(slots_[i].offset), 0, kLongKeyBytes);
    store_bytes(stored(slots_[i].offset), uint64_t{key(i).size()});
    out += key(i);
  }
}

std::unique_ptr<TreeNode> TreeNode::decode_leaf(std::string_view stored) { return decode(stored, 0, nullptr); }

std::unique_ptr<TreeNode> TreeNode::decode_inner(std::string_view stored, int height,
                                                 const std::function<PagePtr(uint64_t)>& open_child) {
  return decode(stored, height, &open_child);
}

/// The store has checked the bytes against their checksum.
std::unique_ptr<TreeNode> TreeNode::decode(std::string_view stored, int height,
                                           const std::function<PagePtr(uint64_t)>* open_child) {
  const char* head = take(stored, kHeadBytes).data();
  const auto count = load_bytes<uint16_t>(head + offsetof(TreeNode, count_));
  const auto records = load_bytes<uint16_t>(head + offsetof(TreeNode, records_));
  const auto stored_height = load_bytes<uint8_t>(head + offsetof(TreeNode, height_));
  if (stored_height != height || records > kCapacity || count * sizeof(Slot) > records) Reader::corrupt();
  const std::string_view body = take(stored, count * sizeof(Slot) + (kCapacity - records));

  std::unique_ptr<TreeNode> node(new TreeNode(height));
  std::memcpy(static_cast<void*>(node.get()), head, kHeadBytes + count * sizeof(Slot));
  body.substr(count * sizeof(Slot)).copy(node->bytes() + records, kCapacity - records);
  if (height == 0 && !node->had_long_key_) return node;
  // It counts only the items that it owns, in case one of them throws.
  for (node->count_ = 0; node->count_ < count; ++node->count_) {
    const Slot& slot = node->slots_[node->count_];
    const size_t payload = node->payload(node->count_);
    const PagePtr child = height > 0 ? (*open_child)(node->load<uint64_t>(payload)) : PagePtr();
    if (slot.key_size > kMaxInlineKey) {
      node->store(slot.offset, share_long_key({.key = take(stored, node->load<uint64_t>(slot.offset))}));
    }
    if (!child) continue;
    child->retain();
    node->store(payload, child.get());
  }
  return node;
}

size_t TreeNode::memory_bytes() const {
  size_t bytes = sizeof(TreeNode);
  for (size_t i = 0; had_long_key_ && i < count_; ++i) {
    if (const LongKey* key = long_key(i)) bytes += memory_of(*key);
  }
  return bytes;
}

TreeNode::Item TreeNode::item(size_t index) const {
  if (is_leaf())
    return {.key = key(index), .weight = weight(index), .shard = shard(index), .long_key = long_key(index)};
  return {.key = key(index), .child = child(index), .long_key = long_key(index)};
}

TreeNode::Position TreeNode::find(std::string_view wanted) const {
  size_t low = first_searched();
  if (low >= count_) return {low, false};
  const size_t shared = common_prefix_size(wanted, {prefix_, prefix_size_});
  if (shared < prefix_size_) {
    const bool before =
        shared == wanted.size() || static_cast<uint8_t>(wanted[shared]) < static_cast<uint8_t>(prefix_[shared]);
    return {before ? low : count_, false};
  }

  const auto head = head_of<uint32_t>(wanted, prefix_size_);
  for (size_t length = count_ - low; length > 1;) {  // Without branches, since none could be predicted.
    const size_t half = length / 2;
    low += __builtin_unpredictable(slots_[low + half - 1].head < head) ? half : 0;
    length -= half;
  }
  low += slots_[low].head < head ? 1 : 0;

  size_t high = low;
  while (high < count_ && slots_[high].head == head) ++high;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    const int order = key(middle).compare(wanted);
    if (order == 0) return {middle, true};
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {low, false};
}

void TreeNode::insert(size_t index, const Item& item) {
  if (count_ <= first_searched()) {
    set_prefix(item.key.substr(0, kMaxPrefix));
  } else if (const size_t shared = common_prefix_size(item.key, {prefix_, prefix_size_}); shared < prefix_size_) {
    set_prefix(item.key.substr(0, shared));
  }
  place(index, item);
  run_end_ = static_cast<uint16_t>(index + 1);
}

void TreeNode::place(size_t index, const Item& item) {
  const size_t offset = records_ - (cost(item) - sizeof(Slot));
  if (item.key.size() > kMaxInlineKey) {
    store(offset, share_long_key(item));
    had_long_key_ = true;
  } else {
    item.key.copy(bytes() + offset, item.key.size());
  }
  const size_t after_key = offset + key_bytes(item.key.size());
  if (is_leaf()) {
    store(after_key, item.shard);
    write_weight(after_key + 1, item.weight);
  } else {
    item.child->retain();
    store(after_key, item.child);
  }
  if (index < count_) std::memmove(slots_ + index + 1, slots_ + index, (count_ - index) * sizeof(Slot));
  records_ = static_cast<uint16_t>(offset);
  slots_[index] = {head_of<uint32_t>(item.key, prefix_size_), records_,
                   static_cast<uint16_t>(std::min(item.key.size(), kMaxInlineKey + 1))};
  ++count_;
}

void TreeNode::erase(size_t index) {
  const uint16_t offset = slots_[index].offset;
  const auto size = static_cast<uint16_t>(cost(item(index)) - sizeof(Slot));
  release_item(index);
  std::memmove(bytes() + records_ + size, bytes() + records_, offset - records_);
  const size_t count = --count_;
  std::memmove(slots_ + index, slots_ + index + 1, (count - index) * sizeof(Slot));
  if (offset != records_) {
    for (size_t i = 0; i < count; ++i) slots_[i].offset += slots_[i].offset < offset ? size : 0;
  }
  records_ += size;
  end_run();
}

void TreeNode::set_child(size_t index, const PagePtr& page) {
  page->retain();
  child(index)->release();
  store(payload(index), page.get());
}

bool TreeNode::try_set_weight(size_t index, int64_t new_weight) {
  if (is_narrow(new_weight) != is_narrow(weight(index))) return false;
  write_weight(payload(index) + 1, new_weight);
  return true;
}

void TreeNode::write_weight(size_t offset, int64_t weight) {
  store(offset, is_narrow(weight) ? static_cast<int8_t>(weight) : kWideWeight);
  if (!is_narrow(weight)) store(offset + 1, weight);
}

void TreeNode::set_prefix(std::string_view prefix) {
  prefix_size_ = static_cast<uint16_t>(prefix.copy(prefix_, kMaxPrefix));
  for (size_t i = first_searched(); i < count_; ++i) slots_[i].head = head_of<uint32_t>(key(i), prefix_size_);
}

void TreeNode::release_item(size_t index) {
  LongKey* key = long_key(index);
  if (key != nullptr && key->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    charge_memory(MemoryUse::Leaves, -static_cast<int64_t>(memory_of(*key)));
    operator delete(key);
  }
  if (!is_leaf()) child(index)->release();
}

}  // namespace freshet
