#pragma once

// Integers in the byte order of PostgreSQL's protocol.

#include <bit>
#include <concepts>
#include <cstring>
#include <string>

namespace freshet {

template <std::integral T>
constexpr T swap_to_big_endian(T value) {
  if constexpr (sizeof(T) == 1 || std::endian::native == std::endian::big) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return static_cast<T>(__builtin_bswap16(value));
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<T>(__builtin_bswap32(value));
  } else {
    return static_cast<T>(__builtin_bswap64(value));
  }
}

template <std::integral T>
T read_big_endian(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return swap_to_big_endian(value);
}

template <std::integral T>
void write_big_endian(char* bytes, T value) {
  value = swap_to_big_endian(value);
  std::memcpy(bytes, &value, sizeof value);
}

template <std::integral T>
void append_big_endian(std::string& out, T value) {
  char bytes[sizeof value];
  write_big_endian(bytes, value);
  out.append(bytes, sizeof bytes);
}

}  // namespace freshet
