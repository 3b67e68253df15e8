// Bitwise operators, divisors and multiples.

#include <functional>

#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/failures.h"

namespace freshet::functions {
namespace {

template <class Operation, class T>
T bitwise(T a, T b) {
  return static_cast<T>(Operation()(a, b));
}

template <class T>
T complement(T value) {
  return static_cast<T>(~value);
}

/// The count wraps as it does in the processor, which shifts no fewer than 32 bits.
template <class T>
constexpr int32_t kShiftMask = sizeof(T) == 8 ? 63 : 31;

template <class T>
T shift_left(T value, int32_t count) {
  return static_cast<T>(static_cast<uint64_t>(value) << (count & kShiftMask<T>));
}

template <class T>
T shift_right(T value, int32_t count) {
  return static_cast<T>(value >> (count & kShiftMask<T>));
}

template <class T>
T magnitude(T value) {
  return value < 0 ? -value : value;
}

template <class T>
T euclid(T a, T b) {
  while (b != 0) {
    const T remainder = a % b;
    a = b;
    b = remainder;
  }
  return magnitude(a);
}

template <class T>
Result<T> narrow_integer(CallContext& context, Int128 value) {
  if (!fits<T>(value)) return out_of_range(context, kTypeOf<T>);
  return static_cast<T>(value);
}

template <class T>
Result<T> gcd(CallContext& context, T a, T b) {
  return narrow_integer<T>(context, euclid<Int128>(a, b));
}

template <class T>
Result<T> lcm(CallContext& context, T a, T b) {
  return narrow_integer<T>(context, a == 0 ? 0 : magnitude(a / euclid<Int128>(a, b) * b));
}

/// Two numbers as whole multiples of their smaller unit.
struct Aligned {
  Aligned(const Decimal& first, const Decimal& second)
      : scale(std::max(first.scale(), second.scale())),
        a(rescale(first, scale, Rounding::TowardZero).digits),
        b(rescale(second, scale, Rounding::TowardZero).digits) {}

  int scale;
  WideInt a, b;
};

Result<Decimal> decimal_gcd(CallContext& context, Decimal first, Decimal second) {
  const auto [scale, a, b] = Aligned(first, second);
  return narrow(context, {euclid(a, b), scale});
}

Result<Decimal> decimal_lcm(CallContext& context, Decimal first, Decimal second) {
  const auto [scale, a, b] = Aligned(first, second);
  return narrow(context, {a == 0 ? a : magnitude(a / euclid(a, b) * b), scale});
}

Result<Decimal> whole_quotient(CallContext& context, Decimal dividend, Decimal divisor) {
  if (divisor.digits() == 0) return division_by_zero(context);
  const Aligned aligned(dividend, divisor);
  return narrow(context, {aligned.a / aligned.b, 0});
}

Result<Decimal> factorial(CallContext& context, int64_t number) {
  if (number < 0)
    return fail(context, sqlstate::kNumericValueOutOfRange, "factorial of a negative number is undefined");
  Result<Decimal> product = Decimal(1, 0);
  for (int64_t i = 2; i <= number && !product.failed(); ++i)
    product = multiply_decimals(context, product.value, {i, 0});
  return product;
}

template <class T>
void add_bitwise(Registry& registry) {
  registry.add<bitwise<std::bit_and<>, T>>("&");
  registry.add<bitwise<std::bit_or<>, T>>("|");
  registry.add<bitwise<std::bit_xor<>, T>>("#");
  registry.add<complement<T>>("~");
  registry.add<shift_left<T>>("<<");
  registry.add<shift_right<T>>(">>");
}

}  // namespace

void register_whole_numbers(Registry& registry) {
  add_bitwise<int16_t>(registry);
  add_bitwise<int32_t>(registry);
  add_bitwise<int64_t>(registry);
  registry.add<gcd<int32_t>>("gcd");
  registry.add<gcd<int64_t>>("gcd");
  registry.add<decimal_gcd>("gcd");
  registry.add<lcm<int32_t>>("lcm");
  registry.add<lcm<int64_t>>("lcm");
  registry.add<decimal_lcm>("lcm");
  registry.add<whole_quotient>("div");
  registry.add<factorial>("factorial");
}

}  // namespace freshet::functions
