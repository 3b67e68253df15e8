#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "storage/memory_budget.h"

namespace freshet {

/// State that an operator of a view keeps outside ordered tables, for speed, and can do without.
class Cache {
 public:
  virtual ~Cache() = default;

  /// Sheds this cache's part of what all hold beyond the budget. Called on one thread, between steps.
  void fit_budget() {
    weigh();
    const double part = excess_of_caches();
    if (part == 0 && !is_spare_room_wanted()) return;
    shed(part);
    weigh();
  }

 private:
  /// Brings its charges up to date.
  virtual void weigh() = 0;

  /// Gives up about that part, which may be 0, and its spare room if that is wanted.
  virtual void shed(double part) = 0;
};

/// How often an item of a cache has been used lately: 1 when it comes, and at most kHottest.
using Heat = uint8_t;
inline constexpr Heat kHottest = 3;

/// Chooses the coldest items of a cache. Count all, and then ask about each, in any order.
///
/// New items that were used once go first, while their leaves are still in memory, so rare keys displace nothing.
class Coldest {
 public:
  void count(Heat heat) { ++counts_[heat]; }

  void choose(double part) {
    size_t all = 0;
    for (const size_t count : counts_) all += count;
    // Rounded up, so that many small caches shrink too.
    size_t wanted = all - static_cast<size_t>((1 - part) * static_cast<double>(all));
    for (size_t& count : counts_) wanted -= count = std::min(count, wanted);
    cools_ = counts_[2] > 0;
  }

  bool takes(Heat heat) { return counts_[heat] > 0 && counts_[heat]-- > 0; }

  /// For an item that stays. Once too few are cold, all cool down.
  Heat cooled(Heat heat) const { return cools_ && heat > 1 ? heat - 1 : heat; }

 private:
  std::array<size_t, kHottest + 1> counts_{};
  bool cools_ = false;
};

/// The heat of an item that is used, given 0 if it is new. Now and then a new one is taken for warm, which lets in a
/// key that is used often but never twice in a step.
inline Heat warmed(Heat heat, uint32_t& arrivals) {
  constexpr uint32_t kArrivalsPerWarmOne = 16;
  if (heat == 0) return ++arrivals % kArrivalsPerWarmOne == 0 ? 2 : 1;
  return std::min<Heat>(heat + 1, kHottest);
}

}  // namespace freshet
