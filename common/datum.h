#pragma once

// The C++ types that hold SQL values, one for each Layout. All are trivially copyable and have no padding, so equal
// bytes mean identical values.

#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "common/type.h"

namespace freshet {

using Int128 = __int128;
using UInt128 = unsigned __int128;

inline constexpr int64_t kTimeInfinity = std::numeric_limits<int64_t>::max();
inline constexpr int64_t kTimeMinusInfinity = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

/// Text in 16 bytes: the length, then either up to 12 bytes padded with zeros, or the first 4 and a pointer to all.
/// A long one does not own its bytes.
class alignas(8) String {
 public:
  static constexpr size_t kInlineSize = 12;
  static constexpr size_t kMaxSize = size_t{64} << 20;

  String() = default;
  explicit String(std::string_view text) : size_(static_cast<uint32_t>(text.size())) {
    if (text.size() > kInlineSize) {
      const char* address = text.data();
      std::memcpy(bytes_, address, kPrefixSize);
      std::memcpy(bytes_ + kPrefixSize, static_cast<const void*>(&address), sizeof address);
    } else if (!text.empty()) {
      std::memcpy(bytes_, text.data(), text.size());
    }
  }

  size_t size() const { return size_; }
  bool is_inline() const { return size_ <= kInlineSize; }

  /// Short text lives inside this object, so the result must not outlive it.
  const char* data() const {
    if (is_inline()) return bytes_;
    const char* address = nullptr;
    std::memcpy(static_cast<void*>(&address), bytes_ + kPrefixSize, sizeof address);
    return address;
  }
  std::string_view view() const { return {data(), size_}; }

  /// Word 0 is the length and prefix; word 1 is the rest of short text, or the pointer.
  uint64_t word(size_t index) const {
    uint64_t value = 0;
    std::memcpy(&value, reinterpret_cast<const char*>(this) + index * sizeof value, sizeof value);
    return value;
  }

 private:
  static constexpr size_t kPrefixSize = 4;

  uint32_t size_ = 0;
  char bytes_[kInlineSize] = {};
};

/// A jsonb value, an array or the like. Its bytes are a key, then a remainder, then the key's length in 4 bytes. Values
/// are equal and in order as their keys are, bytewise. The remainder holds what SQL's equality ignores, such as the
/// scale of 1.00.
class Composite : public String {
 public:
  using String::String;

  std::string_view key() const {
    uint32_t length = 0;
    if (size() >= sizeof length) std::memcpy(&length, data() + size() - sizeof length, sizeof length);
    return {data(), length};
  }

  /// The key and the remainder.
  std::string_view contents() const { return {data(), size() < sizeof(uint32_t) ? 0 : size() - sizeof(uint32_t)}; }
};

/// A NUMERIC: digits() / 10^scale(), with at most 38 digits and a scale from 0 to 38.
class Decimal {
 public:
  static constexpr int kMaxDigits = 38;
  static constexpr int kMaxScale = 38;

  constexpr Decimal() = default;
  constexpr Decimal(Int128 digits, int scale)
      : low_(static_cast<uint64_t>(digits)), high_(static_cast<uint64_t>(digits >> 64)), scale_(scale) {}

  constexpr Int128 digits() const { return static_cast<Int128>(UInt128{high_} << 64 | low_); }
  constexpr int scale() const { return static_cast<int>(scale_); }

  /// The same number with no trailing zeros after the point.
  constexpr Decimal trimmed() const {
    Int128 value = digits();
    int places = scale();
    for (; places > 0 && value % 10 == 0; --places) value /= 10;
    return {value, places};
  }

 private:
  uint64_t low_ = 0;  // Two words, since an Int128 would need 16-byte alignment in every row.
  uint64_t high_ = 0;
  int64_t scale_ = 0;
};

/// 10^exponent, for an exponent from 0 to 38.
Int128 power_of_ten(int exponent);

struct Interval {
  int64_t micros = 0;
  int32_t days = 0;
  int32_t months = 0;

  /// The length by which intervals compare: a month counts 30 days and a day 24 hours.
  constexpr Int128 span() const { return (Int128{months} * 30 + days) * kMicrosPerDay + micros; }
};

/// Calls `body.template operator()<T>()` with the C++ type of `layout`.
template <class Body>
[[gnu::always_inline]] inline decltype(auto) with_layout(Layout layout, Body&& body) {
  switch (layout) {
    case Layout::Bool:
      return body.template operator()<bool>();
    case Layout::Int16:
      return body.template operator()<int16_t>();
    case Layout::Int32:
      return body.template operator()<int32_t>();
    case Layout::Int64:
      return body.template operator()<int64_t>();
    case Layout::Float32:
      return body.template operator()<float>();
    case Layout::Float64:
      return body.template operator()<double>();
    case Layout::Decimal:
      return body.template operator()<Decimal>();
    case Layout::Interval:
      return body.template operator()<Interval>();
    case Layout::Composite:
      return body.template operator()<Composite>();
    case Layout::String:
      break;
  }
  return body.template operator()<String>();
}

}  // namespace freshet
