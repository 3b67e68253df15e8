#include "functions/arrays/element_codec.h"

#include <bit>
#include <cmath>
#include <concepts>

#include "common/ordering.h"
#include "functions/signature.h"

namespace freshet::functions {
namespace {

/// The first byte of a numeric is this, plus or minus one more than its digits before the point and kMaxScale.
constexpr int kZeroMagnitude = 128;

template <class T>
void put_ordered(std::string& out, T value) {
  const size_t start = out.size();
  for (size_t i = sizeof value; i-- > 0;) out += static_cast<char>(value >> (8 * i));
  out[start] ^= '\x80';
}

template <class T>
T get_ordered(std::string_view bytes) {
  Int128 value = static_cast<int8_t>(bytes[0] ^ '\x80');
  for (const char byte : bytes.substr(1, sizeof(T) - 1)) value = value * 256 + static_cast<uint8_t>(byte);
  return static_cast<T>(value);
}

template <std::floating_point T>
using BitsOf = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

/// Turns sign and magnitude into the order of two's complement, and back.
template <std::integral T>
T flip_negative(T bits) {
  return bits < 0 ? bits ^ std::numeric_limits<T>::max() : bits;
}

void encode_decimal(const Decimal& value, std::string& ordered) {
  const Int128 digits = value.digits();
  const int sign = compare(digits, Int128{0});
  int count = 0;
  while (count < Decimal::kMaxDigits && sign * digits >= power_of_ten(count)) ++count;
  ordered += static_cast<char>(kZeroMagnitude + sign * (1 + count - value.scale() + Decimal::kMaxScale));
  put_ordered(ordered, digits * power_of_ten(Decimal::kMaxDigits - count));
}

Decimal decode_decimal(std::string_view ordered, int scale) {
  const int magnitude = std::abs(static_cast<uint8_t>(ordered[0]) - kZeroMagnitude);
  if (magnitude == 0) return {0, scale};
  const int count = magnitude - 1 + scale - Decimal::kMaxScale;
  return {get_ordered<Int128>(ordered.substr(1)) / power_of_ten(Decimal::kMaxDigits - count), scale};
}

void encode_string(TypeId type, std::string_view bytes, std::string& ordered, std::string& extra) {
  if (type != TypeId::Bytea) {
    ordered += bytes;
    if (type != TypeId::Uuid) ordered += '\0';
    return;
  }
  if (bytes.find('\0') != std::string_view::npos) extra += bytes;
  for (const char byte : bytes) {
    ordered += byte;
    if (byte == '\0') ordered += '\xff';
  }
  ordered.append(2, '\0');
}

}  // namespace

ElementWidths element_widths(TypeId type) {
  switch (Type(type).layout()) {
    case Layout::Float32:
    case Layout::Float64:
      return {Type(type).width(), 1};
    case Layout::Decimal:
      return {1 + sizeof(Int128), 1};
    case Layout::Interval:
      return {sizeof(Int128), 2 * sizeof(int32_t)};
    case Layout::String:
    case Layout::Composite:
      return {type == TypeId::Uuid ? Uuid::kSize : 0};
    default:
      return {Type(type).width()};
  }
}

void encode_element(TypeId type, const void* datum, std::string& ordered, std::string& extra) {
  with_layout(Type(type).layout(), [&]<class T>() {
    const T value = load<T>(datum);
    if constexpr (std::integral<T>) {
      put_ordered(ordered, value);
    } else if constexpr (std::floating_point<T>) {
      put_ordered(ordered, flip_negative(std::bit_cast<BitsOf<T>>(canonical(value))));
      extra += static_cast<char>(value == 0 && std::signbit(value));
    } else if constexpr (std::is_same_v<T, Decimal>) {
      encode_decimal(value, ordered);
      extra += static_cast<char>(value.scale());
    } else if constexpr (std::is_same_v<T, Interval>) {
      put_ordered(ordered, value.span());
      put_ordered(extra, value.days);
      put_ordered(extra, value.months);
    } else if constexpr (std::is_same_v<T, Composite>) {
      ordered += value.key();
      if (type != TypeId::Jsonb) ordered += '\0';
      extra += value.view();
    } else {
      encode_string(type, value.view(), ordered, extra);
    }
  });
}

Element decode_element(TypeId type, std::string_view ordered, std::string_view extra) {
  return with_layout(Type(type).layout(), [&]<class T>() {
    if constexpr (std::integral<T>) {
      return Element(get_ordered<T>(ordered));
    } else if constexpr (std::floating_point<T>) {
      return Element(extra[0] != 0 ? -T{0} : std::bit_cast<T>(flip_negative(get_ordered<BitsOf<T>>(ordered))));
    } else if constexpr (std::is_same_v<T, Decimal>) {
      return Element(decode_decimal(ordered, extra[0]));
    } else if constexpr (std::is_same_v<T, Interval>) {
      Interval value{0, get_ordered<int32_t>(extra), get_ordered<int32_t>(extra.substr(sizeof(int32_t)))};
      value.micros = static_cast<int64_t>(get_ordered<Int128>(ordered) - value.span());
      return Element(value);
    } else {
      const size_t terminator = type == TypeId::Uuid ? 0 : type == TypeId::Bytea ? 2 : 1;
      return Element(String(extra.empty() ? ordered.substr(0, ordered.size() - terminator) : extra));
    }
  });
}

}  // namespace freshet::functions
