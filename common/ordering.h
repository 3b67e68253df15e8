#pragma once

// SQL's order, equality and hash for each layout. They agree with one another: NaN equals NaN and follows every
// number, -0 equals 0, 1.0 equals 1.00, '1 day' equals '24 hours', and text compares bytewise.
// Hashes place stored rows in shards, so they are part of the data format.

#include <bit>
#include <cmath>
#include <concepts>

#include "common/datum.h"

namespace freshet {

/// Negative, zero or positive.
template <std::integral T>
constexpr int compare(T a, T b) {
  return (a > b) - (a < b);
}
template <std::floating_point T>
int compare(T a, T b) {
  if (std::isunordered(a, b)) return int{std::isnan(a)} - int{std::isnan(b)};
  return (a > b) - (a < b);
}
constexpr int compare(Int128 a, Int128 b) { return (a > b) - (a < b); }
int compare_across_scales(const Decimal& a, const Decimal& b);
inline int compare(const Decimal& a, const Decimal& b) {
  return a.scale() == b.scale() ? compare(a.digits(), b.digits()) : compare_across_scales(a, b);
}
inline int compare(const String& a, const String& b) { return a.view().compare(b.view()); }
inline int compare(const Composite& a, const Composite& b) { return a.key().compare(b.key()); }
constexpr int compare(const Interval& a, const Interval& b) { return compare(a.span(), b.span()); }

template <class T>
bool equal(const T& a, const T& b) {
  return compare(a, b) == 0;
}
inline bool equal(const String& a, const String& b) {
  if (a.word(0) != b.word(0)) return false;
  return a.word(1) == b.word(1) || (!a.is_inline() && std::memcmp(a.data(), b.data(), a.size()) == 0);
}

/// One representative of the floats that compare equal to `value`.
template <std::floating_point T>
T canonical(T value) {
  return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
}

/// Folds `word` into a running hash. A key's hash starts from 0 and takes its values in turn.
constexpr uint64_t hash_word(uint64_t hash, uint64_t word) {
  const UInt128 product = UInt128{hash ^ word ^ 0x2d358dccaa6c78a5} * 0x9e3779b97f4a7c15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}
uint64_t hash_bytes(uint64_t hash, std::string_view bytes);
constexpr uint64_t hash_null(uint64_t hash) { return hash_word(hash, 0x8bb84b93962eacc9); }

template <std::integral T>
constexpr uint64_t hash_value(uint64_t hash, T value) {
  return hash_word(hash, static_cast<uint64_t>(value));
}
template <std::floating_point T>
uint64_t hash_value(uint64_t hash, T value) {
  return hash_word(hash, std::bit_cast<uint64_t>(canonical(static_cast<double>(value))));
}
constexpr uint64_t hash_value(uint64_t hash, Int128 value) {
  return hash_word(hash_word(hash, static_cast<uint64_t>(value)), static_cast<uint64_t>(value >> 64));
}
inline uint64_t hash_value(uint64_t hash, const Decimal& value) { return hash_value(hash, value.trimmed().digits()); }
inline uint64_t hash_value(uint64_t hash, const String& value) {
  return value.is_inline() ? hash_word(hash_word(hash, value.word(0)), value.word(1)) : hash_bytes(hash, value.view());
}
inline uint64_t hash_value(uint64_t hash, const Composite& value) { return hash_bytes(hash, value.key()); }
constexpr uint64_t hash_value(uint64_t hash, const Interval& value) { return hash_value(hash, value.span()); }

/// Keys hash to 256 fixed shards, and each worker owns a run of them.
using Shard = uint8_t;
inline constexpr size_t kShardCount = 256;
constexpr Shard shard_of(uint64_t hash) { return static_cast<Shard>(hash >> 56); }
constexpr size_t owner_of(Shard shard, size_t workers) { return shard * workers / kShardCount; }
constexpr Shard first_shard_of(size_t worker, size_t workers) {
  return static_cast<Shard>((worker * kShardCount + workers - 1) / workers);
}

}  // namespace freshet
