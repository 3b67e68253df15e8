#include "functions/decimal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "functions/calendar.h"
#include "functions/failures.h"
#include "functions/number_text.h"

namespace freshet::functions {
namespace {

constexpr int kWideDigits = 114;
constexpr int kGroupDigits = 4;

constexpr auto kWidePowers = [] {
  std::array<WideInt, kWideDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

WideInt magnitude(const WideInt& value) { return value < 0 ? -value : value; }

bool has_at_most(int digits, const WideInt& value) { return magnitude(value) < kWidePowers[digits]; }

/// Wide division goes a bit at a time, so it is kept for operands that need it.
[[gnu::noinline]] WideInt truncated_quotient(const WideInt& a, const WideInt& b) {
  if (has_at_most(Decimal::kMaxDigits, a) && has_at_most(Decimal::kMaxDigits, b)) {
    return static_cast<Int128>(a) / static_cast<Int128>(b);
  }
  return a / b;
}

WideInt rounded_quotient(const WideInt& a, const WideInt& b, Rounding rounding) {
  const WideInt quotient = truncated_quotient(a, b);
  const WideInt remainder = a - quotient * b;
  if (remainder == 0) return quotient;
  const bool negative = (a < 0) != (b < 0);
  const bool away = rounding == Rounding::HalfAwayFromZero ? 2 * magnitude(remainder) >= magnitude(b)
                                                           : rounding == (negative ? Rounding::Down : Rounding::Up);
  return away ? quotient + (negative ? -1 : 1) : quotient;
}

[[gnu::noinline]] WideInt shifted(const WideInt& digits, int places) { return digits * kWidePowers[places]; }

/// The value of the first group of four digits that is not zero.
WideInt leading_group(const WideDecimal& value) {
  const int places = group_exponent(value) * kGroupDigits + value.scale;
  return places <= 0 ? shifted(magnitude(value.digits), -places)
                     : truncated_quotient(magnitude(value.digits), kWidePowers[places]);
}

}  // namespace

const WideInt& wide_power_of_ten(int exponent) { return kWidePowers[exponent]; }

Result<Decimal> narrow(CallContext& context, const WideDecimal& value) {
  if (value.scale > Decimal::kMaxScale || !has_at_most(Decimal::kMaxDigits, value.digits)) {
    return out_of_range(context, TypeId::Numeric);
  }
  return Decimal(static_cast<Int128>(value.digits), value.scale);
}

Result<Decimal> narrow_rounding(CallContext& context, const WideDecimal& value) {
  if (value.scale <= Decimal::kMaxScale && has_at_most(Decimal::kMaxDigits, value.digits))
    return narrow(context, value);
  const int whole_digits = value.digits == 0 ? 0 : std::max(decimal_exponent(value) + 1, 0);
  WideDecimal rounded = rescale(value, std::max(Decimal::kMaxDigits - whole_digits, 0), Rounding::HalfAwayFromZero);
  if (rounded.scale > 0 && !has_at_most(Decimal::kMaxDigits, rounded.digits)) {
    rounded = rescale(rounded, rounded.scale - 1, Rounding::TowardZero);  // Nines have carried into a new digit.
  }
  return narrow(context, rounded);
}

WideDecimal rescale(const WideDecimal& value, int scale, Rounding rounding) {
  if (scale >= value.scale) return {shifted(value.digits, scale - value.scale), scale};
  scale = std::max(scale, value.scale - kWideDigits);
  const WideInt digits = rounded_quotient(value.digits, kWidePowers[value.scale - scale], rounding);
  return scale >= 0 ? WideDecimal(digits, scale) : WideDecimal(shifted(digits, -scale), 0);
}

int decimal_exponent(const WideDecimal& value) {
  const auto digits = std::ranges::upper_bound(kWidePowers, magnitude(value.digits)) - kWidePowers.begin();
  return static_cast<int>(digits) - 1 - value.scale;
}

int group_exponent(const WideDecimal& value) {
  return value.digits == 0 ? 0 : static_cast<int>(floor_div(decimal_exponent(value), kGroupDigits));
}

Result<Decimal> add_decimals(CallContext& context, const Decimal& a, const Decimal& b) {
  const int scale = std::max(a.scale(), b.scale());
  return narrow_rounding(context,
                         {shifted(a.digits(), scale - a.scale()) + shifted(b.digits(), scale - b.scale()), scale});
}

Result<Decimal> multiply_decimals(CallContext& context, const Decimal& a, const Decimal& b) {
  return narrow_rounding(context, {WideInt{a.digits()} * b.digits(), a.scale() + b.scale()});
}

Result<Decimal> decimal_remainder(CallContext& context, const Decimal& a, const Decimal& b) {
  if (b.digits() == 0) return division_by_zero(context);
  const int scale = std::max(a.scale(), b.scale());
  const WideInt dividend = shifted(a.digits(), scale - a.scale());
  const WideInt divisor = shifted(b.digits(), scale - b.scale());
  return narrow(context, {dividend - truncated_quotient(dividend, divisor) * divisor, scale});
}

Result<Decimal> divide_decimals(CallContext& context, const WideDecimal& a, const Decimal& b) {
  if (b.digits() == 0) return division_by_zero(context);
  const int groups = group_exponent(a) - group_exponent(b) - (leading_group(a) <= leading_group(b) ? 1 : 0);
  int scale = std::min(std::max({kInexactDigits - groups * kGroupDigits, a.scale, b.scale()}), Decimal::kMaxScale);
  if (a.digits != 0) {
    const int least_whole_digits = decimal_exponent(a) - decimal_exponent(b);
    scale = std::min(scale, Decimal::kMaxDigits - least_whole_digits);
  }
  for (; scale >= 0; --scale) {
    const int places = scale + b.scale() - a.scale;
    const WideInt digits = rounded_quotient(shifted(a.digits, std::max(places, 0)),
                                            shifted(b.digits(), std::max(-places, 0)), Rounding::HalfAwayFromZero);
    if (has_at_most(Decimal::kMaxDigits, digits)) return Decimal(static_cast<Int128>(digits), scale);
  }
  return out_of_range(context, TypeId::Numeric);
}

Outcome numeric_field_overflow(CallContext& context, int32_t precision, int32_t scale) {
  const std::string bound = precision == scale ? "1" : fmt::format("10^{}", precision - scale);
  return context.fail(
      Error(sqlstate::kNumericValueOutOfRange, "numeric field overflow")
          .with_detail(fmt::format("A field with precision {}, scale {} must round to an absolute value less than {}.",
                                   precision, scale, bound)));
}

Result<Decimal> fit_decimal(CallContext& context, const WideDecimal& value, int32_t precision, int32_t scale) {
  if (scale > Decimal::kMaxScale) return out_of_range(context, TypeId::Numeric);
  const WideDecimal rounded = rescale(value, scale, Rounding::HalfAwayFromZero);
  const int64_t digits = int64_t{precision} - std::min(scale, 0);
  if (!has_at_most(static_cast<int>(std::clamp<int64_t>(digits, 0, kWideDigits)), rounded.digits)) {
    return numeric_field_overflow(context, precision, scale);
  }
  return narrow(context, rounded);
}

template <class T>
T decimal_to_float(const Decimal& value) {
  // Where both operands are exact, so is the rounding of their quotient.
  constexpr Int128 kExactDigits = Int128{1} << std::numeric_limits<T>::digits;
  constexpr int kExactPowers = std::is_same_v<T, float> ? 10 : 18;
  if (value.digits() > -kExactDigits && value.digits() < kExactDigits && value.scale() <= kExactPowers) {
    return static_cast<T>(static_cast<int64_t>(value.digits())) /
           static_cast<T>(static_cast<int64_t>(power_of_ten(value.scale())));
  }
  char text[kMaxPrintedSize];
  T result = 0;
  std::from_chars(text, print(text, value), result);
  return result;
}

template float decimal_to_float(const Decimal&);
template double decimal_to_float(const Decimal&);

}  // namespace freshet::functions
