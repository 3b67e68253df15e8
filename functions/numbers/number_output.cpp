#include <algorithm>
#include <charconv>
#include <cmath>

#include "functions/number_text.h"
#include "functions/scanner.h"

namespace freshet::functions {
namespace {

constexpr size_t kMaxFloatSize = 32;

char* copy(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

/// Whether `text`, a positive number in scientific form, lies exactly between two neighbouring values of T.
/// Such a point is an odd number with one bit more than T has, times a power of two.
template <class T>
bool is_midpoint(std::string_view text) {
  constexpr int kBits = std::numeric_limits<T>::digits;
  const size_t e = text.find('e');
  UInt128 odd = 0;
  int64_t fives = saturated_value(text.substr(e + 2)) + 1;
  for (const char c : text.substr(0, e)) {
    if (!is_digit(c)) continue;
    odd = odd * 10 + static_cast<unsigned>(c - '0');
    --fives;
  }
  if (fives < 0) return false;
  while (odd % 2 == 0) odd /= 2;
  for (; fives > 0 && odd >> kBits == 0; --fives) odd *= 5;
  return fives == 0 && odd >> kBits == 1;
}

/// The shortest text that reads back as `value`, whichever way the reader breaks ties.
template <class T>
char* print_scientific(char* out, T value) {
  char* end = std::to_chars(out, out + kMaxFloatSize, value, std::chars_format::scientific).ptr;
  if (value < 1) return end;
  while (is_midpoint<T>({out, end})) {
    const auto digits = static_cast<int>(std::count_if(out, std::find(out, end, 'e'), is_digit));
    for (int precision = digits;; ++precision) {
      end = std::to_chars(out, out + kMaxFloatSize, value, std::chars_format::scientific, precision).ptr;
      T read = 0;
      std::from_chars(out, end, read);
      if (read == value) break;
    }
  }
  return end;
}

template <class T>
char* print_float(char* out, T value, T first_scientific) {
  if (std::isnan(value)) return copy(out, "NaN");
  if (std::signbit(value)) *out++ = '-';
  value = std::abs(value);
  if (std::isinf(value)) return copy(out, "Infinity");
  if (value != 0 && (value < static_cast<T>(1e-4) || value >= first_scientific)) return print_scientific(out, value);
  return std::to_chars(out, out + kMaxFloatSize, value, std::chars_format::fixed).ptr;
}

}  // namespace

char* print(char* out, bool value) { return copy(out, value ? "t" : "f"); }
char* print(char* out, int64_t value) { return std::to_chars(out, out + 20, value).ptr; }
char* print(char* out, float value) { return print_float(out, value, 1e6F); }
char* print(char* out, double value) { return print_float(out, value, 1e15); }

char* print(char* out, const Decimal& value) {
  char digits[Decimal::kMaxDigits + 1];
  char* const end = std::end(digits);
  char* first = end;
  auto wide = static_cast<UInt128>(value.digits() < 0 ? -value.digits() : value.digits());
  for (; wide > UINT64_MAX; wide /= 10) *--first = static_cast<char>('0' + wide % 10);
  char* const point = end - value.scale();
  for (auto rest = static_cast<uint64_t>(wide); rest != 0 || first >= point; rest /= 10) {
    *--first = static_cast<char>('0' + rest % 10);
  }
  if (value.digits() < 0) *out++ = '-';
  out = std::copy(first, point, out);
  if (point != end) *out++ = '.';
  return std::copy(point, end, out);
}

}  // namespace freshet::functions
