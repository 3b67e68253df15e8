#include "codegen/hash_table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "codegen/runtime.h"

namespace freshet::codegen {
namespace {

constexpr size_t kFirstBlockEntries = 8;
constexpr size_t kMaxBlockDoublings = 10;

}  // namespace

HashTable::HashTable(const EntryLayout& layout) : entry_size_(layout.size) {
  for (const auto* cells : {&layout.keys, &layout.folds}) {
    for (const Cell& cell : *cells) {
      if (cell.state_size == 0 && holds_bytes(cell.type.layout())) text_offsets_.push_back(cell.offset);
    }
  }
}

HashTable::~HashTable() {
  if (!text_offsets_.empty()) for_each([this](Entry* entry) { release_text(entry); });
}

void HashTable::reserve(size_t more) {
  const size_t wanted = 2 * (size_ + more);
  if (wanted <= buckets_.size()) return;
  const std::vector<Bucket> old = std::exchange(buckets_, std::vector<Bucket>(std::bit_ceil(wanted)));
  for (const Bucket& bucket : old) {
    if (bucket.entry != nullptr) first_empty(bucket.hash) = bucket;
  }
}

Entry* HashTable::fill(Bucket& bucket, uint64_t hash) {
  Entry* entry = nullptr;
  uint8_t marks = 0;
  if (vacant_.empty()) {
    if (next_ == end_) open_block();
    entry = reinterpret_cast<Entry*>(std::exchange(next_, next_ + entry_size_));
  } else {
    entry = vacant_.back();
    vacant_.pop_back();
    marks = entry->marks;
  }
  std::memset(entry, 0, entry_size_);
  entry->hash = hash;
  entry->live = true;
  entry->marks = marks;
  bucket = {hash, entry};
  ++size_;
  return entry;
}

Entry* HashTable::insert(uint64_t hash) {
  reserve(1);
  return fill(first_empty(hash), hash);
}

void HashTable::erase(Entry* entry) {
  size_t hole = entry->hash & mask();
  while (buckets_[hole].entry != entry) hole = (hole + 1) & mask();

  // Later buckets of the run move back where their probes would otherwise stop at the hole.
  for (size_t i = (hole + 1) & mask(); buckets_[i].entry != nullptr; i = (i + 1) & mask()) {
    if (((i - buckets_[i].hash) & mask()) >= ((i - hole) & mask())) buckets_[std::exchange(hole, i)] = buckets_[i];
  }
  buckets_[hole] = {};

  release_text(entry);
  entry->live = false;
  vacant_.push_back(entry);
  --size_;
}

void HashTable::clear() {
  if (!text_offsets_.empty()) for_each([this](Entry* entry) { release_text(entry); });
  empty_buckets();
  size_ = blocks_in_use_ = 0;
  next_ = end_ = nullptr;
  vacant_.clear();
}

void HashTable::release() {
  clear();
  capacity_ = 0;
  buckets_ = std::vector<Bucket>();
  blocks_ = std::vector<Block>();
  vacant_ = std::vector<Entry*>();
}

size_t HashTable::typical_text_bytes() const {
  constexpr size_t kSampleEntries = 256;
  size_t entries = 0;
  size_t bytes = 0;
  for (size_t i = 0; !text_offsets_.empty() && entries < std::min(size_, kSampleEntries); ++i) {
    if (buckets_[i].entry == nullptr) continue;
    ++entries;
    for (const uint32_t offset : text_offsets_) {
      const auto& text = *reinterpret_cast<const String*>(reinterpret_cast<const char*>(buckets_[i].entry) + offset);
      if (!text.is_inline()) bytes += text.size();
    }
  }
  return bytes / std::max<size_t>(entries, 1);
}

void HashTable::empty_buckets() {
  if (size_ * 16 >= buckets_.size()) {
    std::ranges::fill(buckets_, Bucket{});
  } else {
    for_each([this](const Entry* entry) {
      for (size_t i = entry->hash & mask(); buckets_[i].entry != nullptr; i = (i + 1) & mask()) buckets_[i] = {};
    });
  }
}

HashTable::Bucket& HashTable::first_empty(uint64_t hash) {
  size_t i = hash & mask();
  while (buckets_[i].entry != nullptr) i = (i + 1) & mask();
  return buckets_[i];
}

void HashTable::open_block() {
  if (blocks_in_use_ == blocks_.size()) {
    const size_t bytes = entry_size_ * kFirstBlockEntries << std::min(blocks_.size(), kMaxBlockDoublings);
    auto memory = std::make_unique_for_overwrite<char[]>(bytes);
    char* end = memory.get() + bytes;
    blocks_.push_back({std::move(memory), end});
    capacity_ += bytes / entry_size_;
  }
  const Block& block = blocks_[blocks_in_use_++];
  next_ = block.memory.get();
  end_ = block.end;
}

void HashTable::release_text(Entry* entry) const {
  const String empty;
  for (const uint32_t offset : text_offsets_) runtime::assign_text(reinterpret_cast<char*>(entry) + offset, &empty);
}

}  // namespace freshet::codegen
