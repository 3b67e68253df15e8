// Roots, powers and logarithms of NUMERIC. They are computed to far more than 38 digits, then rounded to the scale
// that PostgreSQL 15 chooses, or to as much of it as fits.

#include <boost/multiprecision/cpp_dec_float.hpp>
#include <cmath>
#include <numbers>

#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/failures.h"
#include "functions/number_text.h"

namespace freshet::functions {
namespace {

using Real = boost::multiprecision::number<boost::multiprecision::cpp_dec_float<100>, boost::multiprecision::et_off>;

/// Beyond e to this power, and below its inverse, no digit falls within a NUMERIC.
constexpr double kMaxExponent = 100;

Real to_real(const Decimal& value) {
  char text[kMaxPrintedSize];
  *print(text, value) = '\0';
  return Real(text);
}

double estimate(const Decimal& value) { return decimal_to_float<double>(value); }

Result<Decimal> to_decimal(CallContext& context, const Real& value, int scale) {
  const int whole_digits = abs(value) < 1 ? 0 : static_cast<int>(value.backend().order()) + 1;
  if (whole_digits > Decimal::kMaxDigits) return out_of_range(context, TypeId::Numeric);
  scale = std::clamp(scale, 0, Decimal::kMaxDigits - whole_digits);
  // 80 digits drop the error of the computation, so an exact half stays a half.
  const std::string text = value.str(80, std::ios_base::scientific);
  const Result<Decimal> rounded = parse_decimal(context, text, {TypeId::Numeric, Decimal::kMaxDigits, scale});
  if (!rounded.failed() || scale == 0) return rounded;
  context.error.reset();  // Rounding carried into one more whole digit.
  return to_decimal(context, value, scale - 1);
}

/// Roughly the position of the first digit of ln(value).
int logarithm_exponent(const Decimal& value) {
  const WideInt one = wide_power_of_ten(value.scale());
  const WideInt distance = value.digits() - one;
  if (distance == 0) return 0;
  if (distance * 10 >= -one && distance * 10 <= one) return decimal_exponent({distance, value.scale()});
  return static_cast<int>(std::log10(std::abs(std::log(estimate(value)))));
}

/// The scale of e to the power `exponent`.
int exponential_scale(double exponent) {
  return kInexactDigits - static_cast<int>(std::max(exponent, -kMaxExponent) * std::numbers::log10e);
}

Result<Decimal> decimal_sqrt(CallContext& context, Decimal value) {
  if (check_square_root(context, estimate(value)) == Outcome::Failed) return Outcome::Failed;
  const int whole_digits = 2 * group_exponent(value) + 1;
  return to_decimal(context, sqrt(to_real(value)), std::max(kInexactDigits - whole_digits, value.scale()));
}

Result<Decimal> decimal_exp(CallContext& context, Decimal value) {
  const double exponent = estimate(value);
  if (exponent > kMaxExponent) return out_of_range(context, TypeId::Numeric);
  return to_decimal(context, exponent < -kMaxExponent ? Real(0) : exp(to_real(value)),
                    std::max(exponential_scale(exponent), value.scale()));
}

Result<Decimal> decimal_ln(CallContext& context, Decimal value) {
  if (check_logarithm(context, estimate(value)) == Outcome::Failed) return Outcome::Failed;
  return to_decimal(context, log(to_real(value)), std::max(kInexactDigits - logarithm_exponent(value), value.scale()));
}

Result<Decimal> decimal_log(CallContext& context, Decimal base, Decimal value) {
  if (check_logarithm(context, estimate(base)) == Outcome::Failed ||
      check_logarithm(context, estimate(value)) == Outcome::Failed) {
    return Outcome::Failed;
  }
  if (base.digits() == power_of_ten(base.scale())) return division_by_zero(context);
  const int scale = kInexactDigits - logarithm_exponent(value) + logarithm_exponent(base);
  return to_decimal(context, log(to_real(value)) / log(to_real(base)), std::max({scale, base.scale(), value.scale()}));
}

Result<Decimal> decimal_log10(CallContext& context, Decimal value) { return decimal_log(context, {10, 0}, value); }

Result<Decimal> decimal_power(CallContext& context, Decimal base, Decimal exponent) {
  const Decimal trimmed = exponent.trimmed();
  const bool whole = trimmed.scale() == 0;
  if (check_power(context, estimate(base), estimate(exponent), whole) == Outcome::Failed) return Outcome::Failed;
  const bool small_and_whole = whole && fits<int32_t>(trimmed.digits());
  int scale = small_and_whole ? std::max(kInexactDigits, base.scale()) : kInexactDigits;
  if (base.digits() == 0) return to_decimal(context, Real(exponent.digits() == 0 ? 1 : 0), scale);

  const Real logarithm = log(abs(to_real(base))) * to_real(exponent);
  const auto rough_logarithm = logarithm.convert_to<double>();
  if (rough_logarithm > kMaxExponent) return out_of_range(context, TypeId::Numeric);
  if (!small_and_whole) scale = std::max({exponential_scale(rough_logarithm), base.scale(), exponent.scale()});
  const Real result = rough_logarithm < -kMaxExponent ? Real(0) : exp(logarithm);
  return to_decimal(context, base.digits() < 0 && trimmed.digits() % 2 != 0 ? -result : result, scale);
}

}  // namespace

void register_decimal_powers(Registry& registry) {
  registry.add<decimal_sqrt>("sqrt");
  registry.add<decimal_exp>("exp");
  registry.add<decimal_ln>("ln");
  registry.add<decimal_log>("log");
  registry.add<decimal_log10>("log");
  registry.add<decimal_log10>("log10");
  registry.add<decimal_power>("power");
}

}  // namespace freshet::functions
