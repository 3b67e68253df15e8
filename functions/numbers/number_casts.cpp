#include <cmath>
#include <concepts>

#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/failures.h"
#include "functions/number_text.h"

namespace freshet::functions {

/// A cast that every value survives, if perhaps rounded.
template <class From, class To>
To widen(From value) {
  if constexpr (std::is_same_v<To, Decimal>) {
    return Decimal(value, 0);
  } else if constexpr (std::is_same_v<From, Decimal>) {
    return decimal_to_float<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class From, std::integral To>
Result<To> to_integer(CallContext& context, From value) {
  if constexpr (std::is_same_v<From, Decimal>) {
    return to_integer<Int128, To>(context, static_cast<Int128>(rescale(value, 0, Rounding::HalfAwayFromZero).digits));
  } else if constexpr (std::floating_point<From>) {
    const From whole = std::rint(value);
    if (!float_fits<To>(whole)) return out_of_range(context, kTypeOf<To>);
    return static_cast<To>(whole);
  } else {
    if (!fits<To>(value)) return out_of_range(context, kTypeOf<To>);
    return static_cast<To>(value);
  }
}

Result<float> to_real(CallContext& context, double value) {
  const auto result = static_cast<float>(value);
  if (std::isinf(result) && !std::isinf(value)) return out_of_range(context, TypeId::Float32);
  if (result == 0 && value != 0) return float_underflow(context);
  return result;
}

/// Keeps only the digits that the float is sure of: 6 or 15.
template <std::floating_point From>
Result<Decimal> to_numeric(CallContext& context, From value) {
  return float_to_decimal(context, value, std::numeric_limits<From>::digits10);
}

namespace {

template <class From, class... To>
void add_widenings(Registry& registry) {
  (registry.add_cast<widen<From, To>>(CastContext::Implicit), ...);
}

template <class From, class... To>
void add_to_integers(Registry& registry) {
  (registry.add_cast<to_integer<From, To>>(CastContext::Assignment), ...);
}

}  // namespace

void register_number_casts(Registry& registry) {
  add_widenings<int16_t, int32_t, int64_t, Decimal, float, double>(registry);
  add_widenings<int32_t, int64_t, Decimal, float, double>(registry);
  add_widenings<int64_t, Decimal, float, double>(registry);
  add_widenings<Decimal, float, double>(registry);
  add_widenings<float, double>(registry);
  add_to_integers<int32_t, int16_t>(registry);
  add_to_integers<int64_t, int16_t, int32_t>(registry);
  add_to_integers<Decimal, int16_t, int32_t, int64_t>(registry);
  add_to_integers<float, int16_t, int32_t, int64_t>(registry);
  add_to_integers<double, int16_t, int32_t, int64_t>(registry);
  registry.add_cast<to_real>(CastContext::Assignment);
  registry.add_cast<to_numeric<float>>(CastContext::Assignment);
  registry.add_cast<to_numeric<double>>(CastContext::Assignment);
  registry.add_cast<widen<bool, int32_t>>(CastContext::Explicit);
  registry.add_cast<widen<int32_t, bool>>(CastContext::Explicit);
}

}  // namespace freshet::functions
