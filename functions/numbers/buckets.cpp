// width_bucket. The bounds may come in either order; bucket 0 lies before the first and count + 1 from the second on.

#include <cmath>

#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/failures.h"

namespace freshet::functions {
namespace {

Outcome refuse(CallContext& context, std::string_view message) {
  return fail(context, sqlstate::kInvalidArgumentForWidthBucket, message);
}

template <class T>
Result<int32_t> bucket_of(CallContext& context, T value, T from, T to, int32_t count) {
  if (count <= 0) return refuse(context, "count must be greater than zero");
  if (from == to) return refuse(context, "lower bound cannot equal upper bound");
  if (from < to ? value < from : value > from) return 0;
  if (from < to ? value >= to : value <= to) {
    if (count == std::numeric_limits<int32_t>::max()) return out_of_range(context, TypeId::Int32);
    return count + 1;
  }
  T position = count * (value - from) / (to - from);
  if constexpr (std::floating_point<T>) {
    // Halves cannot overflow.
    if (std::isinf(to - from) || std::isinf(position))
      position = count * ((value / 2 - from / 2) / (to / 2 - from / 2));
  }
  return static_cast<int32_t>(std::min<T>(position, count - 1)) + 1;
}

Result<int32_t> float_bucket(CallContext& context, double value, double from, double to, int32_t count) {
  if (std::isnan(value) || std::isnan(from) || std::isnan(to)) {
    return refuse(context, "operand, lower bound, and upper bound cannot be NaN");
  }
  if (std::isinf(from) || std::isinf(to)) return refuse(context, "lower and upper bounds must be finite");
  return bucket_of(context, value, from, to, count);
}

Result<int32_t> decimal_bucket(CallContext& context, Decimal value, Decimal from, Decimal to, int32_t count) {
  const int scale = std::max({value.scale(), from.scale(), to.scale()});
  const auto units = [&](Decimal number) { return rescale(number, scale, Rounding::TowardZero).digits; };
  return bucket_of(context, units(value), units(from), units(to), count);
}

}  // namespace

void register_buckets(Registry& registry) {
  registry.add<float_bucket>("width_bucket");
  registry.add<decimal_bucket>("width_bucket");
}

}  // namespace freshet::functions
