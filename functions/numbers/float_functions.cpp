#include <cmath>

#include "functions/builtins.h"
#include "functions/failures.h"

namespace freshet::functions {
namespace {

double float_round(double value) { return std::rint(value); }
double float_trunc(double value) { return std::trunc(value); }
double float_ceil(double value) { return std::ceil(value); }
double float_floor(double value) { return std::floor(value); }
double float_cbrt(double value) { return std::cbrt(value); }
double float_sign(double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

/// For a result that is truly neither zero nor infinite.
Result<double> representable(CallContext& context, double result) {
  if (std::isinf(result)) return out_of_range(context, TypeId::Float64);
  if (result == 0) return float_underflow(context);
  return result;
}

Result<double> float_sqrt(CallContext& context, double value) {
  if (check_square_root(context, value) == Outcome::Failed) return Outcome::Failed;
  return std::sqrt(value);
}

Result<double> float_exp(CallContext& context, double value) {
  return std::isfinite(value) ? representable(context, std::exp(value)) : std::exp(value);
}

Result<double> float_ln(CallContext& context, double value) {
  if (check_logarithm(context, value) == Outcome::Failed) return Outcome::Failed;
  return std::log(value);
}

Result<double> float_log10(CallContext& context, double value) {
  if (check_logarithm(context, value) == Outcome::Failed) return Outcome::Failed;
  return std::log10(value);
}

Result<double> float_power(CallContext& context, double base, double exponent) {
  const bool whole = std::isnan(exponent) || std::floor(exponent) == exponent;
  if (check_power(context, base, exponent, whole) == Outcome::Failed) return Outcome::Failed;
  const double result = std::pow(base, exponent);
  return std::isfinite(base) && std::isfinite(exponent) && base != 0 ? representable(context, result) : result;
}

}  // namespace

void register_float_functions(Registry& registry) {
  registry.add<float_round>("round");
  registry.add<float_trunc>("trunc");
  registry.add<float_ceil>("ceil");
  registry.add<float_floor>("floor");
  registry.add<float_sign>("sign");
  registry.add<float_sqrt>("sqrt");
  registry.add<float_sqrt>("|/");
  registry.add<float_cbrt>("cbrt");
  registry.add<float_cbrt>("||/");
  registry.add<float_exp>("exp");
  registry.add<float_ln>("ln");
  registry.add<float_log10>("log");
  registry.add<float_log10>("log10");
  registry.add<float_power>("power");
}

}  // namespace freshet::functions
