#include "engine/commit/latency_window.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace freshet {
namespace {

constexpr double kShortestSeconds = 1e-6;

int64_t minute_of(LatencyWindow::Instant time) {
  return std::chrono::floor<std::chrono::minutes>(time.time_since_epoch()).count();
}

}  // namespace

void LatencyHistogram::add(std::chrono::nanoseconds duration) {
  const double multiple = std::max(1.0, std::chrono::duration<double>(duration).count() / kShortestSeconds);
  ++counts_[std::min(static_cast<size_t>(std::log2(multiple) * kBucketsPerDoubling), counts_.size() - 1)];
}

void LatencyHistogram::merge(const LatencyHistogram& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

std::optional<double> LatencyHistogram::percentile(double fraction) const {
  const double total = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  double passed = 0;
  for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    passed += counts_[bucket];
    if (passed > 0 && passed >= fraction * total) {
      return kShortestSeconds * std::exp2((static_cast<double>(bucket) + 0.5) / kBucketsPerDoubling);
    }
  }
  return std::nullopt;
}

void LatencyWindow::add(std::chrono::nanoseconds duration, Instant now) {
  if (const int64_t minute = minute_of(now); minute > minute_) {
    previous_ = minute == minute_ + 1 ? current_ : LatencyHistogram();
    current_ = {};
    minute_ = minute;
  }
  current_.add(duration);
}

LatencyHistogram LatencyWindow::recent(Instant now) const {
  const int64_t age = minute_of(now) - minute_;
  LatencyHistogram all;
  if (age <= 1) all.merge(current_);
  if (age <= 0) all.merge(previous_);
  return all;
}

}  // namespace freshet
