#include "executor/meters/key_sampler.h"

#include <algorithm>

#include "common/ordering.h"
#include "executor/rows.h"

namespace freshet {
namespace {

constexpr double kRunsInRecentRows = 128;
constexpr size_t kLongestRun = 16'384;

/// As hash_rows() computes it, so it gives the key's true owner.
uint64_t hash_of(std::span<const Value> key) {
  uint64_t hash = 0;
  for (const Value& value : key) {
    with_layout(value.type().layout(),
                [&]<class T>() { hash = value.is_null() ? hash_null(hash) : hash_value(hash, value.as<T>()); });
  }
  return hash;
}

}  // namespace

KeySampler::KeySampler(KeyReader reader, size_t workers) : reader_(std::move(reader)) {
  for (size_t i = 0; i < workers; ++i) shares_.emplace_back(workers);
}

void KeySampler::take(Share& share, const Batch& batch) const {
  const std::optional<std::vector<Value>> key = reader_.read(batch, share.next_row);
  const auto rows = static_cast<double>(share.run);
  {
    const std::scoped_lock lock(share.mutex);
    share.offered = share.offered * share.sketch.age(std::chrono::steady_clock::now()) + rows;
    if (key) share.sketch.add(hash_of(*key), rows, [&] { return describe_values(*key); });
  }
  share.run = std::clamp<size_t>(static_cast<size_t>(share.offered / kRunsInRecentRows), 1, kLongestRun);
  const size_t place = share.random() % share.run;
  share.next_row += 1 + share.rest + place;
  share.rest = share.run - 1 - place;
}

KeySketch KeySampler::sketch() const {
  const auto now = std::chrono::steady_clock::now();
  KeySketch all(shares_.size());
  for (const Share& share : shares_) {
    std::unique_lock lock(share.mutex);
    KeySketch copy = share.sketch;
    lock.unlock();
    copy.age(now);
    all.merge(copy);
  }
  return all;
}

}  // namespace freshet
