// Checked arithmetic on integers and floats. Operands of two widths give the wider.

#include <cmath>
#include <concepts>

#include "functions/builtins.h"
#include "functions/failures.h"

namespace freshet::functions {

template <class A, class B>
using Wider = std::conditional_t<(sizeof(A) >= sizeof(B)), A, B>;

template <class A, class B, class T = Wider<A, B>>
Result<T> plus(CallContext& context, A a, B b) {
  T sum = 0;
  if constexpr (std::integral<T>) {
    if (__builtin_add_overflow(T{a}, T{b}, &sum)) return out_of_range(context, kTypeOf<T>);
  } else {
    sum = T{a} + T{b};
    if (std::isinf(sum) && !std::isinf(a) && !std::isinf(b)) return out_of_range(context, kTypeOf<T>);
  }
  return sum;
}

template <class A, class B, class T = Wider<A, B>>
Result<T> minus(CallContext& context, A a, B b) {
  if constexpr (std::integral<T>) {
    T difference = 0;
    if (__builtin_sub_overflow(T{a}, T{b}, &difference)) return out_of_range(context, kTypeOf<T>);
    return difference;
  } else {
    return plus(context, a, -b);
  }
}

template <class A, class B, class T = Wider<A, B>>
Result<T> times(CallContext& context, A a, B b) {
  T product = 0;
  if constexpr (std::integral<T>) {
    if (__builtin_mul_overflow(T{a}, T{b}, &product)) return out_of_range(context, kTypeOf<T>);
  } else {
    product = T{a} * T{b};
    if (std::isinf(product) && !std::isinf(a) && !std::isinf(b)) return out_of_range(context, kTypeOf<T>);
    if (product == 0 && a != 0 && b != 0) return float_underflow(context);
  }
  return product;
}

template <class T>
Result<T> negate_integer(CallContext& context, T value) {
  return minus(context, T{0}, value);
}

template <class A, class B, class T = Wider<A, B>>
Result<T> divide(CallContext& context, A a, B b) {
  if constexpr (std::integral<T>) {
    if (b == 0) return division_by_zero(context);
    if (b == -1) return negate_integer<T>(context, a);  // The processor traps on the least value.
    return static_cast<T>(a / b);
  } else {
    if (b == 0 && !std::isnan(a)) return division_by_zero(context);
    const T quotient = T{a} / T{b};
    if (std::isinf(quotient) && !std::isinf(a)) return out_of_range(context, kTypeOf<T>);
    if (quotient == 0 && a != 0 && !std::isinf(b)) return float_underflow(context);
    return quotient;
  }
}

template <class T>
Result<T> modulo(CallContext& context, T a, T b) {
  if (b == 0) return division_by_zero(context);
  return static_cast<T>(b == -1 ? 0 : a % b);
}

template <class T>
Result<T> abs_integer(CallContext& context, T value) {
  return value < 0 ? negate_integer(context, value) : value;
}

template <class T>
T negate_float(T value) {
  return -value;
}

template <class T>
T abs_float(T value) {
  return std::abs(value);
}

template <class T>
T unary_plus(T value) {
  return value;
}

namespace {

template <class A, class B>
void add_binary(Registry& registry) {
  registry.add<plus<A, B>>("+");
  registry.add<minus<A, B>>("-");
  registry.add<times<A, B>>("*");
  registry.add<divide<A, B>>("/");
}

template <class T>
void add_integer(Registry& registry) {
  add_binary<T, int16_t>(registry);
  add_binary<T, int32_t>(registry);
  add_binary<T, int64_t>(registry);
  registry.add<modulo<T>>("%");
  registry.add<unary_plus<T>>("+");
  registry.add<negate_integer<T>>("-");
  registry.add<abs_integer<T>>("abs");
  registry.add<abs_integer<T>>("@");
}

template <class T>
void add_float(Registry& registry) {
  add_binary<T, float>(registry);
  add_binary<T, double>(registry);
  registry.add<unary_plus<T>>("+");
  registry.add<negate_float<T>>("-");
  registry.add<abs_float<T>>("abs");
  registry.add<abs_float<T>>("@");
}

}  // namespace

void register_arithmetic(Registry& registry) {
  add_integer<int16_t>(registry);
  add_integer<int32_t>(registry);
  add_integer<int64_t>(registry);
  add_float<float>(registry);
  add_float<double>(registry);
  registry.add<unary_plus<Decimal>>("+");
}

}  // namespace freshet::functions
