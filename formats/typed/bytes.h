#pragma once

// The numbers that Avro and Protobuf have in common. A varint has 7 bits in each byte, the lowest first, and the top
// bit says that more follow. Zigzag coding counts 0, -1, 1, -2 and so on, so that small negative numbers are short too.

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "common/error.h"

namespace freshet::typed {

static_assert(std::endian::native == std::endian::little);

/// The error for bytes that do not follow their schema.
inline Error malformed(std::string message) { return {sqlstate::kInvalidBinaryRepresentation, std::move(message)}; }

constexpr uint64_t to_zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}
constexpr int64_t from_zigzag(uint64_t code) { return static_cast<int64_t>((code >> 1) ^ (0 - (code & 1))); }

/// What is left of a record. Reading past its end throws.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(uint64_t size) {
    if (size > rest_.size()) fail("the record ends too early");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class T>
  T little_endian() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = little_endian<uint8_t>();
      if (shift == 63 && byte > 1) fail("a number has over 64 bits");
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }

  int64_t zigzag() { return from_zigzag(varint()); }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void fail(const char* message) { throw malformed(message); }

  std::string_view rest_;
};

inline void append_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

inline void append_zigzag(std::string& out, int64_t value) { append_varint(out, to_zigzag(value)); }

}  // namespace freshet::typed
