#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "common/ordering.h"

namespace freshet {

class Page;
class PagePtr;

struct TreeEntry {
  std::string_view key;
  int64_t weight = 0;  ///< Never 0.
  Shard shard = 0;     ///< Says which worker gets the entry when their number changes.
};

/// A node of an OrderedTable: a slotted page.
///
/// Slots grow from the front in key order, and records from the back with no gaps. A record is a key, then
///   in a leaf:        the shard, and the weight in 1 byte, or else kWideWeight and the weight in 8;
///   in an inner node: a pointer to the child's page, which has no key less than this one. The first key is never
///   looked at.
/// A long key lies outside, in counted memory, and the record points to it.
///
/// A search seldom reads a record: the node keeps the prefix that its keys share, and each slot the next 4 bytes.
class TreeNode {
 public:
  struct LongKey {
    std::atomic<size_t> references;
    size_t size;  ///< The bytes follow.
  };

  /// An entry on its way into a node. It owns nothing.
  struct Item {
    std::string_view key;
    int64_t weight = 0;
    Shard shard = 0;
    Page* child = nullptr;
    LongKey* long_key = nullptr;  ///< Memory that holds `key` already and can be shared, if there is any.
  };

  struct Position {
    size_t index;  ///< Of the first key that is not less.
    bool found;
  };

  /// Bytes for slots and records. Nodes are stored as they lie in memory, so their layout is data format.
  static constexpr size_t kCapacity = 1984;

  /// The part of the capacity that an item takes: never more than a third.
  static size_t cost(const Item& item);

  /// Leaves have height 0. The items are in order, and fit.
  static std::unique_ptr<TreeNode> create(int height, std::span<const Item> items);
  std::unique_ptr<TreeNode> clone() const;
  TreeNode(const TreeNode&) = delete;
  TreeNode& operator=(const TreeNode&) = delete;
  ~TreeNode();

  /// Appends the stored form. All children have addresses.
  void encode(std::string& out) const;

  /// These two throw XX001.
  static std::unique_ptr<TreeNode> decode_leaf(std::string_view stored);
  static std::unique_ptr<TreeNode> decode_inner(std::string_view stored, int height,
                                                const std::function<PagePtr(uint64_t address)>& open_child);

  /// With its long keys.
  size_t memory_bytes() const;

  int height() const { return height_; }
  bool is_leaf() const { return height_ == 0; }
  size_t count() const { return count_; }
  size_t used() const { return count_ * sizeof(Slot) + (kCapacity - records_); }
  bool has_room(const Item& item) const { return used() + cost(item) <= kCapacity; }

  /// Whether an insert at `index` would come right after the last one.
  bool continues_run(size_t index) const { return index != 0 && index == run_end_; }
  void end_run() { run_end_ = 0; }

  std::string_view key(size_t index) const {
    const Slot& slot = slots_[index];
    if (slot.key_size <= kMaxInlineKey) return {bytes() + slot.offset, slot.key_size};
    const LongKey* outside = long_key(index);
    return {reinterpret_cast<const char*>(outside + 1), outside->size};
  }
  Shard shard(size_t index) const { return load<Shard>(payload(index)); }
  int64_t weight(size_t index) const {
    const auto narrow = load<int8_t>(payload(index) + 1);
    return narrow != kWideWeight ? narrow : load<int64_t>(payload(index) + 2);
  }
  Page* child(size_t index) const { return load<Page*>(payload(index)); }
  Item item(size_t index) const;

  /// Starts loading the whole node, so that the cache misses of a search overlap.
  void prefetch() const {
    constexpr size_t kCacheLineBytes = 64;
    for (size_t at = 0; at < sizeof *this; at += kCacheLineBytes)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + at);
  }

  Position find(std::string_view key) const;

  /// The index of the child where `key` belongs.
  size_t child_for(std::string_view key) const {
    const Position position = find(key);
    return position.found ? position.index : position.index - 1;
  }

  /// The item must fit. An inner node takes none before its first.
  void insert(size_t index, const Item& item);
  void erase(size_t index);
  void set_child(size_t index, const PagePtr& page);

  /// Returns false, and changes nothing, if the weight needs a record of another size.
  bool try_set_weight(size_t index, int64_t weight);

 private:
  struct Slot {
    uint32_t head;      ///< The 4 bytes after the prefix, big-endian and padded with zeros.
    uint16_t offset;    ///< Of the record.
    uint16_t key_size;  ///< kMaxInlineKey + 1 for a long key.
  };

  static constexpr size_t kMaxInlineKey = 620;
  static constexpr size_t kMaxPrefix = 54;
  static constexpr int8_t kWideWeight = INT8_MIN;
  /// More than the pointer needs, which bounds the long keys that go to disk and back for the sake of one.
  static constexpr size_t kLongKeyBytes = 232;

  template <class T>
  T load(size_t offset) const {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes() + offset, sizeof(T));
    return value;
  }
  template <class T>
  void store(size_t offset, T value) {
    std::memcpy(bytes() + offset, static_cast<const void*>(&value), sizeof(T));
  }

  static bool is_narrow(int64_t weight) { return weight > kWideWeight && weight <= INT8_MAX; }
  static size_t key_bytes(size_t key_size) { return key_size <= kMaxInlineKey ? key_size : kLongKeyBytes; }

  explicit TreeNode(int height);

  char* bytes() { return reinterpret_cast<char*>(slots_); }
  const char* bytes() const { return reinterpret_cast<const char*>(slots_); }
  size_t payload(size_t index) const { return slots_[index].offset + key_bytes(slots_[index].key_size); }
  LongKey* long_key(size_t index) const {
    return slots_[index].key_size > kMaxInlineKey ? load<LongKey*>(slots_[index].offset) : nullptr;
  }
  size_t first_searched() const { return is_leaf() ? 0 : 1; }

  void place(size_t index, const Item& item);
  void write_weight(size_t offset, int64_t weight);
  void set_prefix(std::string_view prefix);
  void release_item(size_t index);
  static std::unique_ptr<TreeNode> decode(std::string_view stored, int height,
                                          const std::function<PagePtr(uint64_t address)>* open_child);

  uint16_t count_ = 0;
  uint16_t records_ = kCapacity;  ///< The offset of the lowest record.
  uint16_t run_end_ = 0;
  uint8_t height_;
  bool had_long_key_ = false;
  uint16_t prefix_size_ = 0;
  char prefix_[kMaxPrefix]{};
  Slot slots_[kCapacity / sizeof(Slot)];
};

}  // namespace freshet
