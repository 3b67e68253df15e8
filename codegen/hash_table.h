#pragma once

#include <memory>
#include <vector>

#include "codegen/grouping.h"

namespace freshet::codegen {

/// Entries of one layout, found by linear probing. Kernels probe the buckets themselves and compare the keys, so the
/// table knows only hashes. An entry never moves, and owns its long text.
class HashTable {
 public:
  struct Bucket {
    uint64_t hash = 0;
    Entry* entry = nullptr;
  };

  explicit HashTable(const EntryLayout& layout);
  HashTable(const HashTable&) = delete;
  HashTable& operator=(const HashTable&) = delete;
  ~HashTable();

  size_t size() const { return size_; }

  /// The entries that it has room for, and the memory that it holds for them, without their long text.
  size_t capacity() const { return capacity_; }
  size_t reserved_bytes() const { return capacity_ * entry_size_ + buckets_.size() * sizeof(Bucket); }

  /// The long text of an average entry, from a sample.
  size_t typical_text_bytes() const;

  /// Makes room for `more` entries. Until they are added, the buckets stay where they are.
  void reserve(size_t more);

  /// A probe starts at `hash & mask()`.
  Bucket* buckets() { return buckets_.data(); }
  uint64_t mask() const { return buckets_.size() - 1; }

  /// Puts a new entry in the empty bucket at which a probe ended.
  Entry* fill(Bucket& bucket, uint64_t hash);

  /// Adds an entry for a key that the table does not hold.
  Entry* insert(uint64_t hash);

  void erase(Entry* entry);

  /// Takes time in proportion to the entries, however large the table has been.
  void clear();

  /// Gives back all memory. The table is empty.
  void release();

  /// The first half of clear(). Until that, entries can still be visited, and their hashes may be changed.
  void empty_buckets();

  template <class Visit>
  void for_each(const Visit& visit) {
    for (size_t i = 0; i < blocks_in_use_; ++i) {
      char* end = i + 1 == blocks_in_use_ ? next_ : blocks_[i].end;
      for (char* place = blocks_[i].memory.get(); place != end; place += entry_size_) {
        if (auto* entry = reinterpret_cast<Entry*>(place); entry->live) visit(entry);
      }
    }
  }

 private:
  struct Block {
    std::unique_ptr<char[]> memory;
    char* end = nullptr;
  };

  Bucket& first_empty(uint64_t hash);
  void open_block();
  void release_text(Entry* entry) const;

  size_t entry_size_;
  std::vector<uint32_t> text_offsets_;
  std::vector<Bucket> buckets_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::vector<Block> blocks_;
  size_t blocks_in_use_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
  std::vector<Entry*> vacant_;
};

}  // namespace freshet::codegen
