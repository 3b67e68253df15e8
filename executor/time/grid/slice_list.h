#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <span>
#include <utility>
#include <vector>

#include "codegen/grouping.h"

namespace freshet {

struct Slice {
  int64_t tick;  ///< Its first.
  codegen::Entry* entry;
};

/// The slices of one key, in order of time. They come near the end and go from the front.
class SliceList {
 public:
  std::span<const Slice> all() const { return {items_.data() + dropped_, items_.size() - dropped_}; }
  bool empty() const { return items_.empty(); }

  /// Those from the tick `start` up to `end`.
  std::span<const Slice> between(int64_t start, int64_t end) const {
    const std::span<const Slice> later = from(start);
    return {later.begin(), std::ranges::lower_bound(later, end, {}, &Slice::tick)};
  }
  std::span<const Slice> from(int64_t start) const {
    const std::span<const Slice> slices = all();
    return {std::ranges::lower_bound(slices, start, {}, &Slice::tick), slices.end()};
  }

  /// Returns true if that leaves the list out of order, which it was not before. Then sort() must come before a search.
  bool add(Slice slice) {
    const size_t nearest = std::max<size_t>(dropped_ + kMostMoves, items_.size()) - kMostMoves;
    items_.push_back(slice);
    if (unsorted_ > 0 || (nearest > dropped_ && items_[nearest - 1].tick > slice.tick)) return ++unsorted_ == 1;
    size_t place = items_.size() - 1;
    for (; place > nearest && items_[place - 1].tick > slice.tick; --place) items_[place] = items_[place - 1];
    items_[place] = slice;
    return false;
  }

  void sort() {
    const std::span<Slice> slices(items_.data() + dropped_, items_.size() - dropped_);
    const auto middle = slices.end() - std::exchange(unsorted_, 0);
    std::ranges::sort(middle, slices.end(), {}, &Slice::tick);
    const auto first = std::ranges::lower_bound(slices.begin(), middle, middle->tick, {}, &Slice::tick);
    const std::vector<Slice> older(first, middle);
    const std::vector<Slice> newer(middle, slices.end());
    std::ranges::merge(older, newer, first, {}, &Slice::tick, &Slice::tick);
  }

  void drop_first(size_t count) {
    dropped_ += static_cast<uint32_t>(count);
    if (2 * size_t{dropped_} < items_.size() && items_.size() > kMostMoves) return;
    items_.erase(items_.begin(), items_.begin() + std::exchange(dropped_, 0));
  }

 private:
  static constexpr size_t kMostMoves = 16;

  boost::container::small_vector<Slice, 4> items_;
  uint32_t dropped_ = 0;   // From the front, and not yet erased.
  uint32_t unsorted_ = 0;  // At the end.
};

}  // namespace freshet
