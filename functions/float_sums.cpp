// SUM and AVG of floats. The layouts of the states are part of the data format.

#include <cmath>

#include "functions/aggregates/long_total.h"
#include "functions/builtins.h"
#include "functions/failures.h"
#include "functions/wrapping.h"

namespace freshet::functions {

/// For rows that are only ever added. The last bits depend on their order.
struct RoundedSum {
  static constexpr bool kInvertible = false;

  void add(double value, int64_t weight) {
    if (weight == 0) return;
    rows.add(weight);
    total += value * static_cast<double>(weight);
    non_finite |= std::isfinite(value) ? 0U : 1U;
  }
  void merge(const RoundedSum& other) {
    rows.merge(other.rows);
    total += other.total;
    non_finite |= other.non_finite;
  }

  bool has_non_finite() const { return non_finite != 0; }

  template <class R>
  R sum() const {
    return static_cast<R>(total);
  }

  Total64 rows;
  double total = 0;
  uint64_t non_finite = 0;
};

/// The sum is one long integer, so nothing is rounded until the result is read. NaNs and infinities are counted apart.
template <class T>
struct ExactSum {
  using Limits = std::numeric_limits<T>;
  using Total = LongTotal<ScaledFloat<T>::kBits>;

  static constexpr bool kInvertible = true;

  void add(T value, int64_t weight) {
    rows.add(weight);
    if (!std::isfinite(value))
      return (std::isnan(value) ? nans : value > 0 ? infinities : minus_infinities).add(weight);
    const ScaledFloat<T> scaled(value);
    total.add(Int128{scaled.digits} * weight, scaled.shift);
  }

  void merge(const ExactSum& other) {
    rows.merge(other.rows);
    nans.merge(other.nans);
    infinities.merge(other.infinities);
    minus_infinities.merge(other.minus_infinities);
    total.merge(other.total);
  }

  bool has_non_finite() const { return nans.value() != 0 || infinities.value() != 0 || minus_infinities.value() != 0; }

  /// The R nearest to the true sum.
  template <class R>
  R sum() const {
    if (has_non_finite()) {
      if (nans.value() != 0 || (infinities.value() != 0 && minus_infinities.value() != 0)) return Limits::quiet_NaN();
      return infinities.value() != 0 ? Limits::infinity() : -Limits::infinity();
    }
    const auto magnitude = total.magnitude();
    size_t low = Total::kWords - 2;
    while (low > 0 && magnitude[low + 1] == 0) --low;
    UInt128 leading = UInt128{magnitude[low + 1]} << 64 | magnitude[low];
    for (size_t i = 0; i < low; ++i) leading |= magnitude[i] != 0 ? 1U : 0U;  // Lower words only break a tie.
    // Halving keeps the conversion to a float finite. The bit that it drops only breaks a tie as well.
    const int halved = leading >> 127 != 0 ? 1 : 0;
    if (halved != 0) leading = leading >> 1 | (leading & 1);
    const R result =
        std::ldexp(static_cast<R>(leading), static_cast<int>(low) * 64 + halved + ScaledFloat<T>::kUnitExponent);
    return total.negative() ? -result : result;
  }

  Total64 rows;
  Total64 nans;
  Total64 infinities;
  Total64 minus_infinities;
  Total total;
};

template <class R, class State>
NullableResult<R> float_sum(CallContext& context, const State& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  const R sum = state.template sum<R>();
  if (!std::isfinite(sum) && !state.has_non_finite()) return out_of_range(context, kTypeOf<R>);
  return std::isnan(sum) ? std::numeric_limits<R>::quiet_NaN() : sum;
}

template <class State>
NullableResult<double> float_average(CallContext& context, const State& state) {
  const NullableResult<double> sum = float_sum<double>(context, state);
  if (sum.outcome != Outcome::Value) return sum;
  return sum.value / static_cast<double>(state.rows.value());
}

namespace {

template <class T, class State>
void add_sum_and_average(Registry& registry) {
  registry.add_accumulator<T, float_sum<T, State>>("sum");
  registry.add_accumulator<T, float_average<State>>("avg");
}

}  // namespace

void register_float_sums(Registry& registry) {
  add_sum_and_average<float, RoundedSum>(registry);
  add_sum_and_average<float, ExactSum<float>>(registry);
  add_sum_and_average<double, RoundedSum>(registry);
  add_sum_and_average<double, ExactSum<double>>(registry);
}

}  // namespace freshet::functions
