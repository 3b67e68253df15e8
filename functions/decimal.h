#pragma once

// NUMERIC arithmetic in the general case. It is exact in wide integers, and narrowed to 38 digits at the end.

#include "functions/result.h"

namespace freshet::functions {

/// Holds 114 digits: enough for any dividend, and for a sum of 2^63 values at any mix of scales.
using WideInt = _BitInt(384);

/// 10^exponent, for an exponent from 0 to 114.
const WideInt& wide_power_of_ten(int exponent);

/// digits / 10^scale.
struct WideDecimal {
  WideDecimal(WideInt digits, int scale) : digits(digits), scale(scale) {}
  WideDecimal(const Decimal& value) : digits(value.digits()), scale(value.scale()) {}

  WideInt digits;
  int scale;
};

constexpr bool fits_decimal(Int128 digits) {
  constexpr Int128 kLimit = Int128{10'000'000'000'000'000'000U} * 10'000'000'000'000'000'000U;
  return digits > -kLimit && digits < kLimit;
}

/// Fails unless every digit fits.
Result<Decimal> narrow(CallContext& context, const WideDecimal& value);

/// Rounds away as many decimals as it must. Fails only if the whole part does not fit.
Result<Decimal> narrow_rounding(CallContext& context, const WideDecimal& value);

enum class Rounding : uint8_t { HalfAwayFromZero, TowardZero, Down, Up };

/// The value with `scale` decimals, at most 76. A negative scale rounds to tens, hundreds and so on, and gives scale 0.
WideDecimal rescale(const WideDecimal& value, int scale, Rounding rounding);

/// The position of the first digit: 0 from 1 to 9.99, -1 from 0.1 to 0.99. `value` is not zero.
int decimal_exponent(const WideDecimal& value);

/// The same in groups of four digits, in which PostgreSQL states its rules for scales. Zero gives 0.
int group_exponent(const WideDecimal& value);

/// The significant digits that an inexact result has at least.
inline constexpr int kInexactDigits = 16;

Result<Decimal> add_decimals(CallContext& context, const Decimal& a, const Decimal& b);
Result<Decimal> multiply_decimals(CallContext& context, const Decimal& a, const Decimal& b);
Result<Decimal> decimal_remainder(CallContext& context, const Decimal& a, const Decimal& b);

/// Has the scale that PostgreSQL gives a quotient, or as much of it as fits.
Result<Decimal> divide_decimals(CallContext& context, const WideDecimal& a, const Decimal& b);

/// An assignment to NUMERIC(precision, scale).
Result<Decimal> fit_decimal(CallContext& context, const WideDecimal& value, int32_t precision, int32_t scale);
[[gnu::cold]] Outcome numeric_field_overflow(CallContext& context, int32_t precision, int32_t scale);

/// The nearest float or double.
template <class T>
T decimal_to_float(const Decimal& value);

}  // namespace freshet::functions
