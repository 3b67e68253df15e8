// SUM and AVG of floats. The layouts of the states are part of the data format.

#include <bit>
#include <cmath>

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

/// Every finite T is a whole multiple of the least positive T, so their sum is one long two's complement integer in
/// that unit. Nothing is rounded until the result is read. NaNs and infinities are counted apart.
template <class T>
struct ExactSum {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

  static constexpr bool kInvertible = true;
  static constexpr int kUnitExponent = Limits::min_exponent - Limits::digits;
  static constexpr size_t kWords = (Limits::max_exponent - kUnitExponent + 64) / 64 + 1;  ///< With room for weights.

  void add(T value, int64_t weight) {
    rows.add(weight);
    if (!std::isfinite(value))
      return (std::isnan(value) ? nans : value > 0 ? infinities : minus_infinities).add(weight);
    constexpr int kFractionBits = Limits::digits - 1;
    const uint64_t bits = std::bit_cast<Bits>(std::abs(value));
    const uint64_t shift = std::max<uint64_t>(bits >> kFractionBits, 1) - 1;
    const Int128 term = Int128{static_cast<int64_t>(bits - (shift << kFractionBits))} * weight;
    add_shifted(value < 0 ? -term : term, shift);
  }

  void add_shifted(Int128 term, uint64_t shift) {
    const uint64_t offset = shift % 64;
    uint64_t piece = static_cast<uint64_t>(term) << offset;
    Int128 carry = term >> (64 - offset);
    for (size_t i = shift / 64; i < kWords; ++i) {
      carry += __builtin_add_overflow(words[i], piece, &words[i]) ? 1 : 0;
      if (carry == 0) break;
      piece = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }

  void merge(const ExactSum& other) {
    rows.merge(other.rows);
    nans.merge(other.nans);
    infinities.merge(other.infinities);
    minus_infinities.merge(other.minus_infinities);
    UInt128 carry = 0;
    for (size_t i = 0; i < kWords; ++i) {
      carry += UInt128{words[i]} + other.words[i];
      words[i] = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }

  bool has_non_finite() const { return nans.value() != 0 || infinities.value() != 0 || minus_infinities.value() != 0; }

  /// The R nearest to the true sum.
  template <class R>
  R sum() const {
    if (has_non_finite()) {
      if (nans.value() != 0 || (infinities.value() != 0 && minus_infinities.value() != 0)) return Limits::quiet_NaN();
      return infinities.value() != 0 ? Limits::infinity() : -Limits::infinity();
    }
    const bool negative = words.back() >> 63 != 0;
    std::array<uint64_t, kWords> magnitude = words;
    if (negative) {
      bool carry = true;
      for (uint64_t& word : magnitude) carry = __builtin_add_overflow(~word, uint64_t{carry}, &word);
    }
    size_t low = kWords - 2;
    while (low > 0 && magnitude[low + 1] == 0) --low;
    UInt128 leading = UInt128{magnitude[low + 1]} << 64 | magnitude[low];
    for (size_t i = 0; i < low; ++i) leading |= magnitude[i] != 0 ? 1U : 0U;  // Lower words only break a tie.
    // Halving keeps the conversion to a float finite. The bit that it drops only breaks a tie as well.
    const int halved = leading >> 127 != 0 ? 1 : 0;
    if (halved != 0) leading = leading >> 1 | (leading & 1);
    const R result = std::ldexp(static_cast<R>(leading), static_cast<int>(low) * 64 + halved + kUnitExponent);
    return negative ? -result : result;
  }

  Total64 rows;
  Total64 nans;
  Total64 infinities;
  Total64 minus_infinities;
  std::array<uint64_t, kWords> words{};  ///< The least significant first.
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
