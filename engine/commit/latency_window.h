#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

namespace freshet {

/// Counts durations in buckets, eight to each doubling, so a percentile is within 5% and histograms can be added.
class LatencyHistogram {
 public:
  void add(std::chrono::nanoseconds duration);
  void merge(const LatencyHistogram& other);

  /// In seconds: the least duration that this fraction of all do not exceed. Nothing if there are none.
  std::optional<double> percentile(double fraction) const;

 private:
  static constexpr size_t kBucketsPerDoubling = 8;
  static constexpr size_t kDoublings = 32;  // From a microsecond to over an hour.

  std::array<uint32_t, kBucketsPerDoubling * kDoublings> counts_{};
};

/// The durations of the current minute and of the one before.
class LatencyWindow {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  void add(std::chrono::nanoseconds duration, Instant now);
  LatencyHistogram recent(Instant now) const;

 private:
  int64_t minute_ = 0;
  LatencyHistogram current_;
  LatencyHistogram previous_;
};

}  // namespace freshet
