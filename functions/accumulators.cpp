// Aggregates whose results are exact. The layouts of the states are part of the data format.

#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/times.h"
#include "functions/wrapping.h"

namespace freshet::functions {

struct Count {
  static constexpr bool kInvertible = true;

  void add(int64_t weight) { rows.add(weight); }
  void merge(const Count& other) { rows.merge(other.rows); }

  Total64 rows;
};

int64_t count(CallContext&, const Count& state) { return state.rows.value(); }

struct Truths {
  static constexpr bool kInvertible = true;

  void add(bool value, int64_t weight) {
    rows.add(weight);
    trues.add(value ? weight : 0);
  }
  void merge(const Truths& other) {
    rows.merge(other.rows);
    trues.merge(other.trues);
  }

  Total64 rows;
  Total64 trues;
};

NullableResult<bool> bool_and(CallContext&, const Truths& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  return state.trues.value() == state.rows.value();
}

NullableResult<bool> bool_or(CallContext&, const Truths& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  return state.trues.value() != 0;
}

struct IntegerSum {
  static constexpr bool kInvertible = true;

  void add(int64_t value, int64_t weight) {
    rows.add(weight);
    total.add(Int128{value} * weight);
  }
  void merge(const IntegerSum& other) {
    rows.merge(other.rows);
    total.merge(other.total);
  }
  WideDecimal sum() const { return {total.value(), 0}; }

  Total64 rows;
  Total128 total;
};

NullableResult<int64_t> bigint_sum(CallContext& context, const IntegerSum& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  if (!fits<int64_t>(state.total.value())) return out_of_range(context, TypeId::Int64);
  return static_cast<int64_t>(state.total.value());
}

/// Keeps the total at the greatest scale seen.
struct DecimalSum {
  static constexpr bool kInvertible = false;

  void add(const Decimal& value, int64_t weight) {
    rows.add(weight);
    if (value.scale() != scale) return add_rescaled(WideInt{value.digits()} * weight, value.scale());
    total.add(value.digits(), weight);
  }
  void merge(const DecimalSum& other) {
    rows.merge(other.rows);
    if (other.scale != scale) return add_rescaled(other.total.value(), static_cast<int>(other.scale));
    total.merge(other.total);
  }
  void add_rescaled(WideInt digits, int digits_scale);
  WideDecimal sum() const { return {total.value(), static_cast<int>(scale)}; }

  Total64 rows;
  int64_t scale = 0;
  Wrapping<WideInt, unsigned _BitInt(384)> total;
};

[[gnu::noinline]] void DecimalSum::add_rescaled(WideInt digits, int digits_scale) {
  const WideDecimal before = sum();
  const int common = std::max(before.scale, digits_scale);
  scale = common;
  total = {};
  total.add(before.digits * wide_power_of_ten(common - before.scale));
  total.add(digits * wide_power_of_ten(common - digits_scale));
}

/// Also counts the rows of each scale, since the result loses decimals when the last row that had them goes.
struct InvertibleDecimalSum : DecimalSum {
  static constexpr bool kInvertible = true;

  void add(const Decimal& value, int64_t weight) {
    DecimalSum::add(value, weight);
    rows_of_scale[value.scale()].add(weight);
  }
  void merge(const InvertibleDecimalSum& other) {
    DecimalSum::merge(other);
    for (int64_t i = 0; i <= other.scale; ++i) rows_of_scale[i].merge(other.rows_of_scale[i]);
  }
  WideDecimal sum() const {
    auto live_scale = static_cast<int>(scale);
    while (live_scale > 0 && rows_of_scale[live_scale].value() == 0) --live_scale;
    return live_scale == scale ? DecimalSum::sum() : rescale(DecimalSum::sum(), live_scale, Rounding::TowardZero);
  }

  Total64 rows_of_scale[Decimal::kMaxScale + 1];
};

template <class State>
NullableResult<Decimal> numeric_sum(CallContext& context, const State& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  return narrow_rounding(context, state.sum());
}

template <class State>
NullableResult<Decimal> numeric_average(CallContext& context, const State& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  return divide_decimals(context, state.sum(), Decimal(state.rows.value(), 0));
}

struct IntervalSum {
  static constexpr bool kInvertible = true;

  void add(const Interval& value, int64_t weight) {
    rows.add(weight);
    months.add(value.months, weight);
    days.add(value.days, weight);
    micros.add(value.micros, weight);
  }
  void merge(const IntervalSum& other) {
    rows.merge(other.rows);
    months.merge(other.months);
    days.merge(other.days);
    micros.merge(other.micros);
  }

  Total64 rows;
  Total128 months;
  Total128 days;
  Total128 micros;
};

NullableResult<Interval> interval_sum(CallContext& context, const IntervalSum& state) {
  if (state.rows.value() == 0) return Outcome::Null;
  return make_interval(context, state.months.value(), state.days.value(), state.micros.value());
}

NullableResult<Interval> interval_average(CallContext& context, const IntervalSum& state) {
  const NullableResult<Interval> sum = interval_sum(context, state);
  if (sum.outcome != Outcome::Value) return sum;
  return divide_interval(context, sum.value, static_cast<double>(state.rows.value()));
}

void register_accumulators(Registry& registry) {
  registry.add_accumulator<void, count>("count");
  registry.add_accumulator<bool, bool_and>("bool_and");
  registry.add_accumulator<bool, bool_and>("every");
  registry.add_accumulator<bool, bool_or>("bool_or");
  registry.add_accumulator<int16_t, bigint_sum>("sum");
  registry.add_accumulator<int32_t, bigint_sum>("sum");
  registry.add_accumulator<int64_t, numeric_sum<IntegerSum>>("sum");
  registry.add_accumulator<Decimal, numeric_sum<DecimalSum>>("sum");
  registry.add_accumulator<Decimal, numeric_sum<InvertibleDecimalSum>>("sum");
  registry.add_accumulator<Interval, interval_sum>("sum");
  registry.add_accumulator<int16_t, numeric_average<IntegerSum>>("avg");
  registry.add_accumulator<int32_t, numeric_average<IntegerSum>>("avg");
  registry.add_accumulator<int64_t, numeric_average<IntegerSum>>("avg");
  registry.add_accumulator<Decimal, numeric_average<DecimalSum>>("avg");
  registry.add_accumulator<Decimal, numeric_average<InvertibleDecimalSum>>("avg");
  registry.add_accumulator<Interval, interval_average>("avg");
}

}  // namespace freshet::functions
