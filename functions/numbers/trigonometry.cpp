#include <cmath>
#include <numbers>

#include "functions/builtins.h"
#include "functions/failures.h"

namespace freshet::functions {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// The C library answers NaN outside a function's domain, where SQL has an error.
template <double (*F)(double)>
Result<double> within_domain(CallContext& context, double value) {
  const double result = F(value);
  if (!std::isnan(result) || std::isnan(value)) return result;
  return fail(context, sqlstate::kNumericValueOutOfRange, "input is out of range");
}

double cotangent(double angle) { return 1 / std::tan(angle); }
double angle_of(double y, double x) { return std::atan2(y, x); }
double pi() { return std::numbers::pi; }

Result<double> degrees(CallContext& context, double angle) {
  const double result = angle / kRadiansPerDegree;
  if (std::isinf(result) && !std::isinf(angle)) return out_of_range(context, TypeId::Float64);
  return result;
}

Result<double> radians(CallContext& context, double angle) {
  const double result = angle * kRadiansPerDegree;
  if (result == 0 && angle != 0) return float_underflow(context);
  return result;
}

}  // namespace

void register_trigonometry(Registry& registry) {
  registry.add<within_domain<std::sin>>("sin");
  registry.add<within_domain<std::cos>>("cos");
  registry.add<within_domain<std::tan>>("tan");
  registry.add<within_domain<cotangent>>("cot");
  registry.add<within_domain<std::asin>>("asin");
  registry.add<within_domain<std::acos>>("acos");
  registry.add<within_domain<std::atan>>("atan");
  registry.add<within_domain<std::sinh>>("sinh");
  registry.add<within_domain<std::cosh>>("cosh");
  registry.add<within_domain<std::tanh>>("tanh");
  registry.add<within_domain<std::asinh>>("asinh");
  registry.add<within_domain<std::acosh>>("acosh");
  registry.add<within_domain<std::atanh>>("atanh");
  registry.add<angle_of>("atan2");
  registry.add<pi>("pi");
  registry.add<degrees>("degrees");
  registry.add<radians>("radians");
}

}  // namespace freshet::functions
