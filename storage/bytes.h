#pragma once

// Helpers for stored bytes. Fixed-width integers are little-endian, unless their bytes must sort.

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "common/archive.h"

namespace freshet {

static_assert(std::endian::native == std::endian::little);

template <class T>
T load_bytes(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store_bytes(void* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Takes bytes off the front. Throws XX001 if there are too few.
inline std::string_view take(std::string_view& bytes, size_t count) {
  if (count > bytes.size()) Reader::corrupt();
  const std::string_view taken(bytes.data(), count);
  bytes.remove_prefix(count);
  return taken;
}

/// Converts to and from big-endian.
inline uint32_t swap_bytes(uint32_t value) { return __builtin_bswap32(value); }
inline uint64_t swap_bytes(uint64_t value) { return __builtin_bswap64(value); }

/// The bytes of `key` from `offset` on, cut or padded with zeros, as a number. Where heads differ, they sort as keys
/// do.
template <std::unsigned_integral T>
T head_of(std::string_view key, size_t offset) {
  if (key.size() >= offset + sizeof(T)) return swap_bytes(load_bytes<T>(key.data() + offset));
  T head = 0;
  for (size_t i = offset; i < key.size(); ++i) {
    head |= T{static_cast<uint8_t>(key[i])} << 8 * (sizeof(T) - 1 - (i - offset));
  }
  return head;
}

inline size_t common_prefix_size(std::string_view a, std::string_view b) {
  const size_t limit = a.size() < b.size() ? a.size() : b.size();
  size_t size = 0;
  for (; size + sizeof(uint64_t) <= limit; size += sizeof(uint64_t)) {
    const uint64_t difference = load_bytes<uint64_t>(a.data() + size) ^ load_bytes<uint64_t>(b.data() + size);
    if (difference != 0) return size + std::countr_zero(difference) / 8;
  }
  while (size < limit && a[size] == b[size]) ++size;
  return size;
}

/// Starts loading the first bytes of a key that is soon to be read.
inline void prefetch(std::string_view key) {
  constexpr size_t kLineBytes = 64;
  for (size_t at = 0; at < key.size() && at < 4 * kLineBytes; at += kLineBytes) __builtin_prefetch(key.data() + at);
}

/// The least key after all that start with `prefix`, or an empty one if there is none.
inline std::string prefix_end(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  if (!end.empty()) end.back() = static_cast<char>(end.back() + 1);
  return end;
}

/// XXH3, in 64 bits.
uint64_t checksum(std::string_view bytes, uint64_t seed = 0);

}  // namespace freshet
