#include "executor/operators/join/hash_index.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/ordering.h"
#include "executor/rows.h"

namespace freshet::join {

void HashIndex::seal(Worker& worker) {
  const Scratch scratch(worker);
  const size_t count = buffer_.size();
  buffer_.push(worker, null_rows(side_.schema, 1, *scratch));
  rows_ = buffer_.rows();

  const auto hashes = hash_rows(rows_, side_.keys, *scratch);
  buckets_.resize(side_.keys.empty() ? 1 : std::bit_ceil(count + count / 2 + 1));
  std::vector<std::pair<uint32_t, uint32_t>> homes;  // Row and bucket.
  homes.reserve(count);
  for (uint32_t row = 0; row < count; ++row) {
    if (!side_.can_match(rows_, row)) continue;
    const size_t home = locate(side_.keys, rows_, row, hashes[row]);
    buckets_[home] = {
        .tag = static_cast<uint32_t>(hashes[row] >> 32), .sample = row, .count = buckets_[home].count + 1};
    homes.emplace_back(row, home);
  }

  // Each bucket fills from its end, which leaves its rows in the order of their arrival.
  uint32_t end = 0;
  for (Bucket& bucket : buckets_) bucket.first = end += bucket.count;
  members_.resize(end);
  for (size_t i = homes.size(); i-- > 0;) members_[--buckets_[homes[i].second].first] = homes[i].first;
  if (side_.order) sort_members();
}

void HashIndex::sort_members() {
  const Column& column = rows_.columns[*side_.order];
  const auto arrival = [&](uint32_t row) {
    return side_.versions ? rows_.columns[side_.versions->arrival].as<int64_t>()[row] : row;
  };
  with_layout(column.type.layout(), [&]<class T>() {
    for (const Bucket& bucket : buckets_) {
      uint32_t* first = members_.data() + bucket.first;
      std::sort(first, first + bucket.count, [&](uint32_t a, uint32_t b) {
        const int order = compare(column.as<T>()[a], column.as<T>()[b]);
        return order != 0 ? order < 0 : arrival(a) < arrival(b);
      });
    }
  });
}

std::span<const uint32_t> HashIndex::find(const Side& other, const Batch& batch, size_t row, uint64_t hash) const {
  if (!other.can_match(batch, row)) return {};
  const Bucket& bucket = buckets_[locate(other.keys, batch, row, hash)];
  const uint32_t* first = members_.data() + bucket.first;
  const uint32_t* last = first + bucket.count;
  for (const Side::Bound& bound : other.bounds) {
    const Column& column = rows_.columns[*side_.order];
    (bound.upper ? last : first) = with_layout(column.type.layout(), [&]<class T>() {
      return std::partition_point(first, last, [&](uint32_t member) {
        const int order = compare(column.as<T>()[member], batch.columns[bound.column].as<T>()[row]);
        return order < 0 || (order == 0 && bound.upper == bound.inclusive);
      });
    });
  }
  if (side_.versions && first != last)
    first = rows_.columns[side_.versions->ended].as<bool>()[last[-1]] ? last : last - 1;
  return {first, last};
}

Partners HashIndex::partners_of(const Side& other, const Batch& batch, Arena& arena) const {
  const auto hashes = hash_rows(batch, other.keys, arena);
  auto* runs = arena.allocate<Partners::Run>(batch.size);
  size_t count = 0;
  for (uint32_t row = 0; row < batch.size; ++row) {
    const Bucket& bucket = buckets_[locate(other.keys, batch, row, hashes[row])];
    if (bucket.count > 0 && other.can_match(batch, row))
      runs[count++] = {row, bucket.first, bucket.first + bucket.count};
  }
  return {rows_, members_.data(), {runs, count}};
}

size_t HashIndex::locate(std::span<const uint32_t> keys, const Batch& batch, size_t row, uint64_t hash) const {
  const size_t mask = buckets_.size() - 1;
  for (size_t i = hash & mask;; i = (i + 1) & mask) {
    const Bucket& bucket = buckets_[i];
    if (bucket.count == 0 || (bucket.tag == hash >> 32 && same_keys(keys, batch, row, bucket.sample))) return i;
  }
}

bool HashIndex::same_keys(std::span<const uint32_t> keys, const Batch& batch, size_t row, uint32_t sample) const {
  for (size_t i = 0; i < keys.size(); ++i) {
    const Column& a = batch.columns[keys[i]];
    const Column& b = rows_.columns[side_.keys[i]];
    if (a.nulls[row] != b.nulls[sample]) return false;
    if (a.nulls[row] != 0) continue;
    if (!with_layout(a.type.layout(), [&]<class T>() { return equal(a.as<T>()[row], b.as<T>()[sample]); }))
      return false;
  }
  return true;
}

}  // namespace freshet::join
