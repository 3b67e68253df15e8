// Variance, covariance and regression. The states are exact sums of values and of their products, so rows can be taken
// back and nothing cancels; only the result is rounded. The layouts of the states are part of the data format.

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <string>

#include "common/ordering.h"
#include "functions/aggregates/long_total.h"
#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/failures.h"
#include "functions/wrapping.h"

namespace freshet::functions {
namespace {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

template <size_t kBits>
Big to_big(const LongTotal<kBits>& total) {
  const auto words = total.magnitude();
  Big value;
  import_bits(value, words.data(), words.data() + words.size(), 0, false);
  return total.negative() ? -value : value;
}

Big ten_to(int exponent) { return pow(Big(10), static_cast<unsigned>(exponent)); }

enum class Of : uint8_t { Sample, Population };

/// What `n * sum(x * y) - sum(x) * sum(y)` is divided by for a variance or covariance. 0 if there is none.
Big divisor_for(Of kind, int64_t rows) { return Big(rows) * (kind == Of::Sample ? rows - 1 : rows); }

// Integers and NUMERIC.

/// Adds `a * b * 2^shift`.
template <size_t kBits>
void add_product(LongTotal<kBits>& total, UInt128 a, int64_t b, uint64_t shift) {
  total.add(Int128{static_cast<uint64_t>(a)} * b, shift);
  if (a >> 64 != 0) total.add(Int128{static_cast<uint64_t>(a >> 64)} * b, shift + 64);
}

/// Keeps its sums at a scale of `kScale`. A value with that scale has at most `kBits` bits.
template <size_t kBits, int kScale>
struct ExactMoments {
  static constexpr bool kInvertible = true;
  static constexpr int kSumScale = kScale;

  void add(int64_t value, int64_t weight) { add(Decimal(value, 0), weight); }
  void add(const Decimal& value, int64_t weight) {
    rows.add(weight);
    rows_of_scale[value.scale()].add(weight);
    const bool negative = value.digits() < 0;
    const auto magnitude = static_cast<unsigned _BitInt(kBits)>(negative ? -value.digits() : value.digits()) *
                           static_cast<unsigned _BitInt(kBits)>(power_of_ten(kScale - value.scale()));
    const auto word = [&](size_t shift) { return static_cast<uint64_t>(magnitude >> shift); };
    for (size_t i = 0; i < kBits; i += 64) {
      add_product(sum, word(i), negative ? -weight : weight, i);
      for (size_t j = 0; j < kBits; j += 64) add_product(squares, UInt128{word(i)} * word(j), weight, i + j);
    }
  }
  void merge(const ExactMoments& other) {
    rows.merge(other.rows);
    for (int i = 0; i <= kScale; ++i) rows_of_scale[i].merge(other.rows_of_scale[i]);
    sum.merge(other.sum);
    squares.merge(other.squares);
  }

  /// The greatest of the values'.
  int scale() const {
    int scale = kScale;
    while (scale > 0 && rows_of_scale[scale].value() == 0) --scale;
    return scale;
  }

  Total64 rows;
  Total64 rows_of_scale[kScale + 1];
  LongTotal<kBits> sum;
  LongTotal<2 * kBits> squares;
};

using IntegerMoments = ExactMoments<64, 0>;
using DecimalMoments = ExactMoments<256, Decimal::kMaxScale>;

/// Of a positive `digits / 10^scale` written in groups of four digits: the first group's position, and its value.
std::pair<int, Big> leading_group(const Big& digits, int scale) {
  const auto position = static_cast<int>(floor_div(std::ssize(digits.str()) - 1 - scale, 4));
  const int places = 4 * position + scale;
  return {position, places >= 0 ? digits / ten_to(places) : digits * ten_to(-places)};
}

/// Has the scale that PostgreSQL gives a quotient, or as much of it as fits.
template <class State, Of kKind, bool kRoot>
NullableResult<Decimal> exact_spread(CallContext& context, const State& state) {
  const Big divisor = divisor_for(kKind, state.rows.value());
  if (divisor == 0) return Outcome::Null;
  const int dividend_scale = 2 * state.scale();
  const Big sum = to_big(state.sum);
  const Big dividend =
      (to_big(state.squares) * state.rows.value() - sum * sum) / ten_to(2 * State::kSumScale - dividend_scale);
  if (dividend <= 0) return Decimal();

  const auto [dividend_position, dividend_group] = leading_group(dividend, dividend_scale);
  const auto [divisor_position, divisor_group] = leading_group(divisor, 0);
  const int groups = dividend_position - divisor_position - (dividend_group <= divisor_group ? 1 : 0);
  const int full_scale = std::max(kInexactDigits - 4 * groups, dividend_scale);
  const auto rounded = [](const Big& a, const Big& b) { return (2 * a + b) / (2 * b); };
  Big digits = rounded(dividend * ten_to(full_scale - dividend_scale), divisor);
  if (kRoot) digits = (sqrt(Big(4 * digits * ten_to(full_scale))) + 1) / 2;

  for (int scale = std::min(full_scale, Decimal::kMaxScale); scale >= 0; --scale) {
    const Big kept = rounded(digits, ten_to(full_scale - scale));
    if (kept < ten_to(Decimal::kMaxDigits)) return Decimal(static_cast<Int128>(kept), scale);
  }
  return out_of_range(context, TypeId::Numeric);
}

// Floats.

using Scaled = ScaledFloat<double>;
using Products = LongTotal<2 * Scaled::kBits>;

void add_product(Products& total, const Scaled& a, const Scaled& b, int64_t weight) {
  const Int128 product = Int128{a.digits} * b.digits;
  add_product(total, static_cast<UInt128>(product < 0 ? -product : product), product < 0 ? -weight : weight,
              a.shift + b.shift);
}

struct FloatMoments {
  static constexpr bool kInvertible = true;

  void add(double value, int64_t weight) {
    rows.add(weight);
    if (!std::isfinite(value)) {
      if (!(value < 0)) rising.add(weight);
      if (!(value > 0)) falling.add(weight);
      return;
    }
    const Scaled scaled(value);
    sum.add(Int128{scaled.digits} * weight, scaled.shift);
    add_product(squares, scaled, scaled, weight);
  }
  void merge(const FloatMoments& other) {
    rows.merge(other.rows);
    rising.merge(other.rising);
    falling.merge(other.falling);
    sum.merge(other.sum);
    squares.merge(other.squares);
  }

  bool finite() const { return rising.value() == 0 && falling.value() == 0; }

  /// `n * sum(x * x) - sum(x)^2`, in the square of the unit.
  Big scatter() const {
    const Big total = to_big(sum);
    return to_big(squares) * rows.value() - total * total;
  }

  Total64 rows;
  Total64 rising;   ///< Infinities and NaNs.
  Total64 falling;  ///< Negative infinities and NaNs.
  LongTotal<Scaled::kBits> sum;
  Products squares;
};

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The double nearest to `a / b`, where `a` is in the unit to the power `units`.
Result<double> quotient(CallContext& context, const Big& a, const Big& b, int units) {
  if (a == 0) return 0.0;
  const int shift = 62 + static_cast<int>(msb(abs(b))) - static_cast<int>(msb(abs(a)));
  Big whole;
  Big rest;
  divide_qr(abs(a) << std::max(shift, 0), abs(b) << std::max(-shift, 0), whole, rest);
  const uint64_t leading = static_cast<uint64_t>(whole) | (rest != 0 ? 1U : 0U);  // The rest only breaks a tie.
  const double result = std::ldexp(static_cast<double>(leading), units * Scaled::kUnitExponent - shift);
  if (std::isinf(result)) return out_of_range(context, TypeId::Float64);
  return (a < 0) != (b < 0) ? -result : result;
}

template <Of kKind, bool kRoot>
NullableResult<double> float_spread(CallContext& context, const FloatMoments& state) {
  const Big divisor = divisor_for(kKind, state.rows.value());
  if (divisor == 0) return Outcome::Null;
  if (!state.finite()) return kNaN;
  Result<double> result = quotient(context, state.scatter(), divisor, 2);
  if (kRoot) result.value = std::sqrt(result.value);
  return result;
}

// Two variables.

/// An accumulator takes one value, so the planner packs its two arguments.
Bytea pair_of(CallContext& context, double y, double x) {
  const double both[] = {canonical(y), canonical(x)};
  return {context.arena->keep({reinterpret_cast<const char*>(both), sizeof both})};
}

struct PairMoments {
  static constexpr bool kInvertible = true;

  void add(const Bytea& pair, int64_t weight) {
    const auto [first, second] = load<std::array<double, 2>>(pair.data());
    y.add(first, weight);
    x.add(second, weight);
    if (std::isfinite(first) && std::isfinite(second)) add_product(products, Scaled(first), Scaled(second), weight);
  }
  void merge(const PairMoments& other) {
    y.merge(other.y);
    x.merge(other.x);
    products.merge(other.products);
  }

  int64_t rows() const { return x.rows.value(); }
  bool finite() const { return x.finite() && y.finite(); }
  Big scatter() const { return to_big(products) * rows() - to_big(x.sum) * to_big(y.sum); }

  FloatMoments y;
  FloatMoments x;
  Products products;
};

int64_t pair_count(CallContext&, const PairMoments& state) { return state.rows(); }

template <FloatMoments PairMoments::* kVariable>
NullableResult<double> mean(CallContext& context, const PairMoments& state) {
  const FloatMoments& variable = state.*kVariable;
  if (state.rows() == 0) return Outcome::Null;
  if (variable.finite()) return quotient(context, to_big(variable.sum), state.rows(), 1);
  return variable.falling.value() == 0 ? HUGE_VAL : variable.rising.value() == 0 ? -HUGE_VAL : kNaN;
}

template <FloatMoments PairMoments::* kVariable>
NullableResult<double> sum_of_squares(CallContext& context, const PairMoments& state) {
  if (state.rows() == 0) return Outcome::Null;
  if (!(state.*kVariable).finite()) return kNaN;
  return quotient(context, (state.*kVariable).scatter(), state.rows(), 2);
}

NullableResult<double> divided_scatter(CallContext& context, const PairMoments& state, const Big& divisor) {
  if (divisor == 0) return Outcome::Null;
  if (!state.finite()) return kNaN;
  return quotient(context, state.scatter(), divisor, 2);
}

NullableResult<double> sum_of_products(CallContext& context, const PairMoments& state) {
  return divided_scatter(context, state, state.rows());
}

template <Of kKind>
NullableResult<double> covariance(CallContext& context, const PairMoments& state) {
  return divided_scatter(context, state, divisor_for(kKind, state.rows()));
}

enum class Fit : uint8_t { Slope, Intercept, Determination, Correlation };

/// Of the line of least squares. There is none if x is constant.
template <Fit kFit>
NullableResult<double> fit(CallContext& context, const PairMoments& state) {
  const Big xx = state.x.scatter();
  if (state.x.finite() && xx == 0) return Outcome::Null;
  const Big yy = state.y.scatter();
  if (state.y.finite() && yy == 0) {
    if (kFit == Fit::Correlation) return Outcome::Null;
    if (kFit == Fit::Determination) return 1.0;
  }
  if (!state.finite()) return kNaN;
  const Big xy = state.scatter();
  if (kFit == Fit::Slope) return quotient(context, xy, xx, 0);
  if (kFit == Fit::Intercept) {
    return quotient(context, to_big(state.y.sum) * xx - to_big(state.x.sum) * xy, xx * state.rows(), 1);
  }
  if (kFit == Fit::Determination) return quotient(context, xy * xy, xx * yy, 0);
  return quotient(context, xy << 64, sqrt(Big(xx * yy << 128)), 0);
}

template <Of kKind, bool kRoot>
void add_spread(Registry& registry, std::string_view name) {
  registry.add_accumulator<int16_t, exact_spread<IntegerMoments, kKind, kRoot>>(name);
  registry.add_accumulator<int32_t, exact_spread<IntegerMoments, kKind, kRoot>>(name);
  registry.add_accumulator<int64_t, exact_spread<IntegerMoments, kKind, kRoot>>(name);
  registry.add_accumulator<Decimal, exact_spread<DecimalMoments, kKind, kRoot>>(name);
  registry.add_accumulator<float, float_spread<kKind, kRoot>>(name);
  registry.add_accumulator<double, float_spread<kKind, kRoot>>(name);
}

}  // namespace

void register_statistics(Registry& registry) {
  for (const char* name : {"variance", "var_samp"}) add_spread<Of::Sample, false>(registry, name);
  for (const char* name : {"stddev", "stddev_samp"}) add_spread<Of::Sample, true>(registry, name);
  add_spread<Of::Population, false>(registry, "var_pop");
  add_spread<Of::Population, true>(registry, "stddev_pop");

  registry.add<pair_of>("$pair");
  registry.add_accumulator<Bytea, covariance<Of::Sample>>("covar_samp");
  registry.add_accumulator<Bytea, covariance<Of::Population>>("covar_pop");
  registry.add_accumulator<Bytea, fit<Fit::Correlation>>("corr");
  registry.add_accumulator<Bytea, fit<Fit::Slope>>("regr_slope");
  registry.add_accumulator<Bytea, fit<Fit::Intercept>>("regr_intercept");
  registry.add_accumulator<Bytea, fit<Fit::Determination>>("regr_r2");
  registry.add_accumulator<Bytea, pair_count>("regr_count");
  registry.add_accumulator<Bytea, mean<&PairMoments::x>>("regr_avgx");
  registry.add_accumulator<Bytea, mean<&PairMoments::y>>("regr_avgy");
  registry.add_accumulator<Bytea, sum_of_squares<&PairMoments::x>>("regr_sxx");
  registry.add_accumulator<Bytea, sum_of_squares<&PairMoments::y>>("regr_syy");
  registry.add_accumulator<Bytea, sum_of_products>("regr_sxy");
}

}  // namespace freshet::functions
