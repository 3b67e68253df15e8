#include "storage/row_codec.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/archive.h"
#include "common/ordering.h"
#include "storage/text_bytes.h"

// Both forms are built on integers whose bytes sort. The first byte says what follows:
//   00        NULL, when it sorts first
//   01 .. 11  a negative integer: its low 16 .. 0 bytes, big-endian
//   12 .. ee  the integers 0 .. 220: nothing
//   ef .. fe  a greater integer: its low 1 .. 16 bytes, big-endian
//   ff        NULL otherwise
//
//              ordered                                          packed
//   integer    the integer; a boolean is 0 or 1                 the same
//   float      its bits as an integer, in an order-keeping map  the same, but -0 stays
//   decimal    its floor, then its fraction (see put_fraction)  its scale, its digits
//   interval   its span                                         months, days, microseconds
//   text       the integer 0, its bytes, 00; with               its length, its bytes
//              01 01 for a byte 00, and 01 02 for a byte 01
//
// Descending order inverts every byte of a value that is not NULL.

namespace freshet {
namespace {

constexpr uint8_t kNullFirst = 0x00;
constexpr uint8_t kMinusOne = 0x11;
constexpr uint8_t kZero = 0x12;
constexpr uint8_t kLastSmall = 0xee;
constexpr uint8_t kNullLast = 0xff;

constexpr char kTextEnd = '\0';
constexpr char kTextEscape = '\1';

/// Gathers small pieces, because appending each to a string would cost more than encoding it.
class Output {
 public:
  explicit Output(std::string& out) : out_(out) {}

  void put_byte(unsigned byte) {
    reserve(1);
    buffer_[size_++] = static_cast<char>(byte);
  }

  /// The low `count` bytes of `word`, from 1 to 8, big-endian.
  void put_word(uint64_t word, unsigned count) {
    reserve(sizeof word);
    store_bytes(buffer_ + size_, swap_bytes(word << (64 - 8 * count)));
    size_ += count;
  }

  void put_text(const String& text) {
    if (size_ + text.size() + String::kInlineSize <= sizeof buffer_) {
      copy_text(buffer_ + size_, text);
      size_ += text.size();
    } else {
      flush();
      out_ += text.view();
    }
  }

  void flush() {
    out_.append(buffer_, size_);
    size_ = 0;
  }

 private:
  void reserve(size_t bytes) {
    if (size_ + bytes > sizeof buffer_) flush();
  }

  std::string& out_;
  size_t size_ = 0;
  char buffer_[256];
};

unsigned byte_width(uint64_t value) { return static_cast<unsigned>(std::bit_width(value) + 7) / 8; }

[[gnu::always_inline]] inline void put_integer(Output& out, int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  if (value >= -1 && value <= kLastSmall - kZero) return out.put_byte(static_cast<unsigned>(kZero + value));
  const unsigned count = byte_width(value < 0 ? ~bits : bits);
  out.put_byte(value < 0 ? kMinusOne - count : kLastSmall + count);
  out.put_word(bits, count);
}

void put_wide_integer(Output& out, Int128 value) {
  if (value == static_cast<int64_t>(value)) return put_integer(out, static_cast<int64_t>(value));
  const auto high = static_cast<uint64_t>(value >> 64);
  const unsigned high_count = byte_width(value < 0 ? ~high : high);
  out.put_byte(value < 0 ? kMinusOne - 8 - high_count : kLastSmall + 8 + high_count);
  if (high_count > 0) out.put_word(high, high_count);
  out.put_word(static_cast<uint64_t>(value), 8);
}

uint8_t take_byte(std::string_view& bytes) { return static_cast<uint8_t>(take(bytes, 1).front()); }

bool take_null(std::string_view& bytes) {
  if (bytes.empty()) Reader::corrupt();
  const auto first = static_cast<uint8_t>(bytes.front());
  if (first != kNullFirst && first != kNullLast) return false;
  bytes.remove_prefix(1);
  return true;
}

/// `Bits` is uint64_t or UInt128.
template <class Bits = uint64_t>
[[gnu::always_inline]] inline Bits take_integer(std::string_view& bytes) {
  const int first = take_byte(bytes);
  if (first >= kMinusOne && first <= kLastSmall) return static_cast<Bits>(first - kZero);
  const bool negative = first < kMinusOne;
  const size_t count = negative ? kMinusOne - first : first - kLastSmall;
  if (sizeof(Bits) == sizeof(uint64_t) && count <= sizeof(Bits) && bytes.size() >= sizeof(Bits)) {
    const uint64_t sign = negative ? ~uint64_t{0} : 0;
    const uint64_t word = swap_bytes(load_bytes<uint64_t>(bytes.data()));
    bytes.remove_prefix(count);
    return ((word ^ sign) >> (64 - 8 * count)) ^ sign;
  }
  Bits value = negative ? ~Bits{0} : 0;
  for (const char byte : take(bytes, count)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == sizeof(int32_t), int32_t, int64_t>;

/// Maps a float's bits to an integer that sorts as it does, and back.
template <class Bits>
Bits flip_negative(Bits bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits;
}

template <std::floating_point T>
void put_float(Output& out, T value) {
  put_integer(out, flip_negative(std::bit_cast<BitsOf<T>>(value)));
}

/// `fraction / unit` in base 100, up to its last digit that is not 0. Each is doubled, plus 1 if more follow.
template <class Integer>
void put_fraction(Output& out, Integer fraction, Integer unit) {
  do {
    Integer digit = 0;
    if (unit >= 100) {
      unit /= 100;
      digit = fraction / unit;
      fraction -= digit * unit;
    } else {
      digit = std::exchange(fraction, 0) * 10;
    }
    out.put_byte(static_cast<unsigned>(2 * digit) + (fraction != 0 ? 1 : 0));
  } while (fraction != 0);
}

template <class Integer>
void put_quotient(Output& out, Integer digits, Integer unit) {
  const Integer remainder = digits % unit;
  put_wide_integer(out, digits / unit - (remainder < 0 ? 1 : 0));
  put_fraction(out, remainder < 0 ? remainder + unit : remainder, unit);
}

void put_ordered(Output& out, std::integral auto value) { put_integer(out, value); }
void put_ordered(Output& out, std::floating_point auto value) { put_float(out, canonical(value)); }
void put_ordered(Output& out, const Interval& value) { put_wide_integer(out, value.span()); }

void put_ordered(Output& out, const Decimal& value) {
  const Int128 unit = power_of_ten(value.scale());
  const auto narrow = static_cast<int64_t>(value.digits());
  if (narrow == value.digits() && unit <= INT64_MAX) return put_quotient(out, narrow, static_cast<int64_t>(unit));
  put_quotient(out, value.digits(), unit);
}

void put_ordered(Output& out, const String& value) {
  put_integer(out, 0);
  uint8_t least = UINT8_MAX;  // Found without an early exit, so that the loop becomes vector instructions.
  for (const char byte : value.view()) least = std::min(least, static_cast<uint8_t>(byte));
  if (least > kTextEscape) {
    out.put_text(value);
  } else {
    for (const char byte : value.view()) {
      const bool escaped = byte == kTextEnd || byte == kTextEscape;
      if (escaped) out.put_byte(kTextEscape);
      out.put_byte(static_cast<uint8_t>(byte) + (escaped ? 1 : 0));
    }
  }
  out.put_byte(kTextEnd);
}

void put_ordered(Output& out, const Composite& value) { put_ordered(out, String(value.key())); }

void put_packed(Output& out, std::integral auto value) { put_integer(out, value); }

/// SQL cannot tell one NaN from another, so a retraction must not.
void put_packed(Output& out, std::floating_point auto value) {
  put_float(out, std::isnan(value) ? canonical(value) : value);
}

void put_packed(Output& out, const Decimal& value) {
  put_integer(out, value.scale());
  put_wide_integer(out, value.digits());
}

void put_packed(Output& out, const Interval& value) {
  put_integer(out, value.months);
  put_integer(out, value.days);
  put_integer(out, value.micros);
}

void put_packed(Output& out, const String& value) {
  put_integer(out, static_cast<int64_t>(value.size()));
  out.put_text(value);
}

template <class T>
[[gnu::always_inline]] inline void take_packed(std::string_view& bytes, void* to) {
  if constexpr (std::is_integral_v<T>) {
    store_bytes(to, static_cast<T>(take_integer(bytes)));
  } else if constexpr (std::is_floating_point_v<T>) {
    store_bytes(to, flip_negative(static_cast<BitsOf<T>>(take_integer(bytes))));
  } else if constexpr (std::is_same_v<T, Decimal>) {
    const auto scale = static_cast<int>(take_integer(bytes));
    store_bytes(to, Decimal(static_cast<Int128>(take_integer<UInt128>(bytes)), scale));
  } else if constexpr (std::is_same_v<T, Interval>) {
    const auto months = static_cast<int32_t>(take_integer(bytes));
    const auto days = static_cast<int32_t>(take_integer(bytes));
    store_bytes(to, Interval{static_cast<int64_t>(take_integer(bytes)), days, months});
  } else {
    const size_t size = take_integer(bytes);
    const std::string_view from = bytes;
    take(bytes, size);
    store_text(to, from, size);
  }
}

template <class T>
void put_ordered_at(Output& out, const void* values, size_t row) {
  put_ordered(out, static_cast<const T*>(values)[row]);
}

template <class T>
void put_packed_at(Output& out, const void* values, size_t row) {
  put_packed(out, static_cast<const T*>(values)[row]);
}

}  // namespace

void append_ordered(std::string& out, Layout layout, const void* datum, Direction direction) {
  if (datum == nullptr) return out.push_back(static_cast<char>(direction.nulls_first ? kNullFirst : kNullLast));
  const size_t start = out.size();
  Output output(out);
  with_layout(layout, [&]<class T>() { put_ordered_at<T>(output, datum, 0); });
  output.flush();
  if (!direction.descending) return;
  for (char& byte : std::span(out).subspan(start)) byte = static_cast<char>(~byte);
}

void append_packed(std::string& out, Layout layout, const void* datum) {
  if (datum == nullptr) return out.push_back(static_cast<char>(kNullLast));
  Output output(out);
  with_layout(layout, [&]<class T>() { put_packed_at<T>(output, datum, 0); });
  output.flush();
}

void append_ordered(std::string& out, const Batch& batch, size_t row, std::span<const uint32_t> columns) {
  Output output(out);
  for (const uint32_t index : columns) {
    const Column& column = batch.columns[index];
    if (column.nulls[row] != 0) {
      output.put_byte(kNullLast);
    } else {
      with_layout(column.type.layout(), [&]<class T>() { put_ordered_at<T>(output, column.values, row); });
    }
  }
  output.flush();
}

void append_packed(std::string& out, const Batch& batch, size_t row) {
  Output output(out);
  for (const Column& column : batch.columns) {
    if (column.nulls[row] != 0) {
      output.put_byte(kNullLast);
    } else {
      with_layout(column.type.layout(), [&]<class T>() { put_packed_at<T>(output, column.values, row); });
    }
  }
  output.flush();
}

void skip_ordered(std::string_view& bytes, Layout layout) {
  if (take_null(bytes)) return;
  take_integer(bytes);
  if (layout == Layout::Decimal) {
    while (take_byte(bytes) % 2 != 0) continue;
  } else if (holds_bytes(layout)) {
    take(bytes, bytes.find(kTextEnd));
    take_byte(bytes);
  }
}

bool read_packed(std::string_view& bytes, Layout layout, void* datum) {
  if (take_null(bytes)) return false;
  with_layout(layout, [&]<class T>() { take_packed<T>(bytes, datum); });
  return true;
}

void read_packed(std::string_view& bytes, const Batch& batch, size_t row) {
  std::string_view rest = bytes;  // A local, so that it stays in registers.
  for (const Column& column : batch.columns) {
    const bool is_null = take_null(rest);
    if (column.values != nullptr) column.nulls[row] = is_null ? 1 : 0;
    if (is_null) continue;
    with_layout(column.type.layout(), [&]<class T>() {
      T skipped;
      take_packed<T>(rest, column.values != nullptr ? column.as<T>() + row : &skipped);
    });
  }
  bytes = rest;
}

}  // namespace freshet
