#pragma once

// Classifies COPY data 64 bytes at a time. Bit i of a mask stands for byte i. The compiler lowers the vectors to
// whatever the calling function's target has, so everything here is inlined into its caller.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "common/copy_format.h"
#include "common/vectors.h"

namespace freshet {

class ByteGroup {
 public:
  static constexpr size_t kSize = 64;

  /// The bytes from `offset` on. Those past the end of `text` are in no mask.
  [[gnu::always_inline]] ByteGroup(std::string_view text, size_t offset) {
    if (text.size() - offset >= kSize) [[likely]] {
      std::memcpy(&bytes_, text.data() + offset, kSize);
    } else {
      char padded[kSize] = {};
      std::memcpy(padded, text.data() + offset, text.size() - offset);
      std::memcpy(&bytes_, padded, kSize);
      present_ = (uint64_t{1} << (text.size() - offset)) - 1;
    }
  }

  [[gnu::always_inline]] uint64_t equal(char byte) const {
    return __builtin_bit_cast(uint64_t, __builtin_convertvector(bytes_ == static_cast<signed char>(byte), Bits)) &
           present_;
  }

  /// Zero bytes and those above 0x7f: all that can make text invalid.
  [[gnu::always_inline]] uint64_t not_ascii() const {
    return __builtin_bit_cast(uint64_t, __builtin_convertvector(bytes_ <= 0, Bits)) & present_;
  }

 private:
  using Bytes = signed char __attribute__((vector_size(kSize)));
  using Bits = bool __attribute__((ext_vector_type(kSize)));

  Bytes bytes_;
  uint64_t present_ = ~uint64_t{0};
};

/// Follows quotes (CSV) or backslashes (text) through consecutive groups, from the start of a record.
class Quoting {
 public:
  struct Masks {
    uint64_t literal = 0;  ///< Quoted or escaped, and so neither a delimiter nor a line end.
    uint64_t markup = 0;   ///< A field that has none of these bytes is its own value.
  };

  explicit Quoting(const CopyFormat& format)
      : csv_(format.kind == CopyFormat::Kind::Csv), opener_(opener(format)), escape_(csv_ ? format.escape : '\\') {}

  /// Data without this byte has nothing literal.
  static char opener(const CopyFormat& format) { return format.kind == CopyFormat::Kind::Csv ? format.quote : '\\'; }

  bool is_outside() const { return (inside_ | escaped_) == 0; }

  [[gnu::always_inline]] Masks next(const ByteGroup& group) {
    const uint64_t openers = group.equal(opener_);
    if ((openers | inside_ | escaped_) == 0) return {};
    if (!csv_) {
      const uint64_t literal = escaped_bytes(openers);
      return {literal, openers | literal};
    }
    const uint64_t escapes = escape_ == opener_ ? 0 : group.equal(escape_);
    const uint64_t literal =
        running_parity((escapes | escaped_) == 0 ? openers : unescaped(openers, escapes)) ^ inside_;
    inside_ = 0 - (literal >> 63);
    return {literal, openers | (escapes & literal)};
  }

 private:
  [[gnu::always_inline]] static uint64_t running_parity(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
  }

  [[gnu::always_inline]] uint64_t escaped_bytes(uint64_t backslashes) {
    uint64_t active = 0;
    for (uint64_t rest = backslashes & ~escaped_; rest != 0;) {
      const uint64_t bit = rest & (0 - rest);
      active |= bit;
      rest &= ~(bit | bit << 1);
    }
    const uint64_t escaped = active << 1 | escaped_;
    escaped_ = active >> 63;
    return escaped;
  }

  /// An escape counts only inside quotes, so each byte depends on all before it.
  [[gnu::always_inline]] uint64_t unescaped(uint64_t quotes, uint64_t escapes) {
    uint64_t rest = (quotes | escapes) & ~escaped_;
    uint64_t toggles = 0;
    escaped_ = 0;
    for (bool inside = inside_ != 0; rest != 0;) {
      const uint64_t bit = rest & (0 - rest);
      rest ^= bit;
      if ((bit & quotes) != 0) {
        toggles |= bit;
        inside = !inside;
      } else if (inside) {
        rest &= ~(bit << 1);
        escaped_ = bit >> 63;
      }
    }
    return toggles;
  }

  bool csv_;
  char opener_;
  char escape_;
  uint64_t inside_ = 0;   ///< All ones if the next group starts inside quotes.
  uint64_t escaped_ = 0;  ///< 1 if its first byte follows an escape.
};

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace freshet
