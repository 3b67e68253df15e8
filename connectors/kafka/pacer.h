#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "common/datum.h"

namespace freshet::kafka {

/// Chooses the partition to read next, so that in a backlog all keep in step in time. The watermark follows the
/// slowest, so whatever is read ahead of that one has to wait in the state of views.
class Pacer {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// For no longer than this does a partition wait for others, whose leader may be down or whose times may be wrong.
  static constexpr std::chrono::seconds kPatience{1};

  enum class Supply : uint8_t {
    None,
    Coming,  ///< It has a backlog, of which nothing is at hand.
    AtHand,
  };

  void add_partition(Instant now) { lanes_.push_back({.served = now}); }

  /// Nothing if it is better to wait.
  std::optional<int32_t> choose(Instant now, const std::function<Supply(int32_t)>& supply_of) const;

  /// `time` is how far the partition has come, if that is known.
  void note_served(int32_t partition, std::optional<int64_t> time, Instant now);

 private:
  struct Lane {
    int64_t time = kTimeMinusInfinity;
    Instant served;
  };

  std::vector<Lane> lanes_;
};

}  // namespace freshet::kafka
