#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace freshet::patterns {

/// Finds equal items, which are numbers that the caller gives a meaning. Most uses have too few to be worth hashing.
class Finder {
 public:
  void clear() { size_ = 0; }

  /// An item added before for which `is_equal` is true, or else `item`, which is added.
  uint32_t find_or_add(uint32_t item, const auto& hash_of, const auto& is_equal) {
    if (size_ <= few_.size()) {
      for (size_t i = 0; i < size_; ++i) {
        if (is_equal(few_[i])) return few_[i];
      }
      if (size_ < few_.size()) return few_[size_++] = item;
      buckets_.assign(few_.size() * kSpread * 2, {});
      for (const uint32_t old : few_) place({static_cast<uint32_t>(hash_of(old)), old});
    }
    const auto hash = static_cast<uint32_t>(hash_of(item));
    size_t at = hash & mask();
    for (; buckets_[at].item != kEmpty; at = (at + 1) & mask()) {
      if (buckets_[at].hash == hash && is_equal(buckets_[at].item)) return buckets_[at].item;
    }
    buckets_[at] = {hash, item};
    if (++size_ * kSpread > buckets_.size()) grow();
    return item;
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;
  static constexpr size_t kSpread = 2;

  struct Bucket {
    uint32_t hash = 0;
    uint32_t item = kEmpty;
  };

  size_t mask() const { return buckets_.size() - 1; }

  void place(Bucket bucket) {
    size_t at = bucket.hash & mask();
    while (buckets_[at].item != kEmpty) at = (at + 1) & mask();
    buckets_[at] = bucket;
  }

  void grow() {
    for (const Bucket bucket : std::exchange(buckets_, std::vector<Bucket>(buckets_.size() * 4))) {
      if (bucket.item != kEmpty) place(bucket);
    }
  }

  size_t size_ = 0;
  std::array<uint32_t, 8> few_{};
  std::vector<Bucket> buckets_;  // In use once `few_` has overflowed.
};

}  // namespace freshet::patterns
