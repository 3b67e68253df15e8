#include "executor/meters/key_sketch.h"

#include <algorithm>
#include <cmath>

#include "common/ordering.h"

namespace freshet {

void KeySketch::add(uint64_t hash, double rows, const std::function<std::string()>& describe) {
  auto key = std::ranges::find(keys_, hash, &Key::hash);
  if (key == keys_.end() && keys_.size() < kCounters) {
    key = keys_.insert(key, {hash, describe()});
  } else if (key == keys_.end()) {
    key = std::ranges::min_element(keys_, {}, [](const Key& other) { return other.rows + other.inherited; });
    *key = {.hash = hash, .text = describe(), .inherited = key->rows + key->inherited};
  }
  key->rows += rows;
  ++key->samples;
  rows_by_owner_.resize(workers_);
  rows_by_owner_[owner_of(shard_of(hash), workers_)] += rows;
  rows_ += rows;
  ++samples_;
}

double KeySketch::age(Instant now) {
  if (!aged_at_) aged_at_ = now;
  const auto halvings = (now - *aged_at_) / kHalfLife;
  if (halvings <= 0) return 1;
  *aged_at_ += halvings * kHalfLife;
  const double factor = std::exp2(-static_cast<double>(halvings));
  for (Key& key : keys_) {
    for (double* count : {&key.rows, &key.samples, &key.inherited}) *count *= factor;
  }
  for (double& rows : rows_by_owner_) rows *= factor;
  rows_ *= factor;
  samples_ *= factor;
  return factor;
}

void KeySketch::merge(const KeySketch& other) {
  for (const Key& key : other.keys_) {
    if (const auto known = std::ranges::find(keys_, key.hash, &Key::hash); known != keys_.end()) {
      known->rows += key.rows;
      known->samples += key.samples;
    } else {
      keys_.push_back(key);
    }
  }
  rows_by_owner_.resize(workers_);
  for (size_t i = 0; i < other.rows_by_owner_.size(); ++i) rows_by_owner_[i] += other.rows_by_owner_[i];
  rows_ += other.rows_;
  samples_ += other.samples_;
}

std::vector<KeySketch::Key> KeySketch::hottest(size_t most) const {
  constexpr double kFewestSamples = 4;
  std::vector<Key> keys = keys_;
  std::erase_if(keys, [](const Key& key) { return key.samples < kFewestSamples; });
  std::ranges::sort(keys, {}, [](const Key& key) { return std::pair(-key.rows, key.hash); });
  keys.resize(std::min(most, keys.size()));
  return keys;
}

std::optional<double> KeySketch::skew() const {
  constexpr double kFewestSamplesPerWorker = 32;
  const auto workers = static_cast<double>(workers_);
  if (samples_ < kFewestSamplesPerWorker * workers) return std::nullopt;
  return std::ranges::max(rows_by_owner_) * workers / rows_;
}

}  // namespace freshet
