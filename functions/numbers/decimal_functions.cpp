// NUMERIC operators and rounding. The common cases stay in 128 bits, and the rest go to decimal.h.

#include "common/ordering.h"
#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/failures.h"

namespace freshet::functions {

Decimal decimal_negate(Decimal value) { return {-value.digits(), value.scale()}; }
Decimal decimal_abs(Decimal value) { return value.digits() < 0 ? decimal_negate(value) : value; }
Decimal decimal_sign(Decimal value) { return {compare(value.digits(), Int128{0}), 0}; }
int32_t decimal_scale(Decimal value) { return value.scale(); }
Decimal decimal_trim_scale(Decimal value) { return value.trimmed(); }
int32_t decimal_min_scale(Decimal value) { return value.trimmed().scale(); }

Result<Decimal> decimal_plus(CallContext& context, Decimal a, Decimal b) {
  Int128 sum = 0;
  if (a.scale() == b.scale() && !__builtin_add_overflow(a.digits(), b.digits(), &sum) && fits_decimal(sum)) {
    return Decimal(sum, a.scale());
  }
  return add_decimals(context, a, b);
}

Result<Decimal> decimal_minus(CallContext& context, Decimal a, Decimal b) {
  return decimal_plus(context, a, decimal_negate(b));
}

Result<Decimal> decimal_times(CallContext& context, Decimal a, Decimal b) {
  const int scale = a.scale() + b.scale();
  if (fits<int64_t>(a.digits()) && fits<int64_t>(b.digits()) && scale <= Decimal::kMaxScale) {
    return Decimal(Int128{static_cast<int64_t>(a.digits())} * static_cast<int64_t>(b.digits()), scale);
  }
  return multiply_decimals(context, a, b);
}

Result<Decimal> decimal_divide(CallContext& context, Decimal a, Decimal b) { return divide_decimals(context, a, b); }

template <Rounding Mode>
Result<Decimal> round_to_scale(CallContext& context, Decimal value, int32_t scale) {
  if (scale > Decimal::kMaxScale) return out_of_range(context, TypeId::Numeric);
  return narrow(context, rescale(value, scale, Mode));
}

template <Rounding Mode>
Result<Decimal> round_to_whole(CallContext& context, Decimal value) {
  return round_to_scale<Mode>(context, value, 0);
}

Result<Decimal> decimal_fit(CallContext& context, Decimal value, int32_t precision, int32_t scale) {
  if (value.scale() == scale && precision >= 0 && precision <= Decimal::kMaxDigits &&
      decimal_abs(value).digits() < power_of_ten(precision)) {
    return value;
  }
  return fit_decimal(context, value, precision, scale);
}

void register_decimal_functions(Registry& registry) {
  registry.add<decimal_plus>("+");
  registry.add<decimal_minus>("-");
  registry.add<decimal_times>("*");
  registry.add<decimal_divide>("/");
  registry.add<decimal_remainder>("%");
  registry.add<decimal_negate>("-");
  registry.add<decimal_abs>("abs");
  registry.add<decimal_sign>("sign");
  registry.add<decimal_scale>("scale");
  registry.add<decimal_trim_scale>("trim_scale");
  registry.add<decimal_min_scale>("min_scale");
  registry.add<decimal_abs>("@");
  registry.add<round_to_scale<Rounding::HalfAwayFromZero>>("round");
  registry.add<round_to_whole<Rounding::HalfAwayFromZero>>("round");
  registry.add<round_to_scale<Rounding::TowardZero>>("trunc");
  registry.add<round_to_whole<Rounding::TowardZero>>("trunc");
  registry.add<round_to_whole<Rounding::Up>>("ceil");
  registry.add<round_to_whole<Rounding::Down>>("floor");
  registry.add<decimal_fit>("$fit");
}

}  // namespace freshet::functions
