#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace freshet {

/// The commonest keys in a weighted sample, and how the sample falls to the workers, in constant space. It is
/// Metwally's Space-Saving: a key that finds no free counter takes over the least. All counts halve each minute.
class KeySketch {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// A key with more than one row in this many always has a counter.
  static constexpr size_t kCounters = 32;
  static constexpr std::chrono::minutes kHalfLife{1};

  struct Key {
    uint64_t hash = 0;
    std::string text;
    double rows = 0;  ///< Since it took its counter.
    double samples = 0;
    double inherited = 0;  ///< What that counter stood at.
  };

  explicit KeySketch(size_t workers) : workers_(workers) {}

  /// A sample that stands for so many rows. `describe` is called only if the key has no counter.
  void add(uint64_t hash, double rows, const std::function<std::string()>& describe);

  /// Returns the factor by which the counts have shrunk.
  double age(Instant now);

  /// Adds another's counts, which may leave more than kCounters keys.
  void merge(const KeySketch& other);

  double rows() const { return rows_; }

  /// Those that were sampled too often for it to be chance, most rows first.
  std::vector<Key> hottest(size_t most) const;

  /// The rows of the worker that owns the most, over the mean. Nothing while the sample is too small to tell.
  std::optional<double> skew() const;

 private:
  size_t workers_;
  std::vector<Key> keys_;
  std::vector<double> rows_by_owner_;  // Empty until the first sample.
  double rows_ = 0;
  double samples_ = 0;
  std::optional<Instant> aged_at_;
};

}  // namespace freshet
