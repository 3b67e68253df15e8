// generate_series. Each value is the one before plus the step, by the `+` of its type.

#include "common/ordering.h"
#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

int order(const Timestamp& a, const Timestamp& b) { return compare(a.micros, b.micros); }

template <class T>
  requires(!std::is_base_of_v<Timestamp, T>)
int order(const T& a, const T& b) {
  return compare(a, b);
}

/// `advance` moves a value on, and says whether there was a next one.
template <class T, class Step>
Generator<T> series(T start, T stop, const Step& step, auto advance) {
  const int direction = order(step, Step{});
  if (direction == 0) throw Error(sqlstate::kInvalidParameterValue, "step size cannot equal zero");
  return [=, value = start, begun = false](CallContext& context) mutable -> NextRow<T> {
    if (std::exchange(begun, true) && !advance(context, value)) return std::nullopt;
    if (order(value, stop) * direction > 0) return std::nullopt;
    return value;
  };
}

template <std::integral T>
Generator<T> integers_by(T start, T stop, T step) {
  return series(start, stop, step,
                [step](CallContext&, T& value) { return !__builtin_add_overflow(value, step, &value); });
}

template <std::integral T>
Generator<T> integers(T start, T stop) {
  return integers_by<T>(start, stop, 1);
}

Generator<Decimal> decimals_by(Decimal start, Decimal stop, Decimal step) {
  return series(start, stop, step, [step](CallContext& context, Decimal& value) {
    or_throw(context, store(&value, add_decimals(context, value, step)));
    return true;
  });
}

Generator<Decimal> decimals(Decimal start, Decimal stop) { return decimals_by(start, stop, {1, 0}); }

template <class T>
Generator<T> times_in_zone(T start, T stop, Interval step, String zone) {
  const ScalarCall plus = find_function("+", std::array{kTypeOf<T>, TypeId::Interval})->call;
  return series(start, stop, step, [=](CallContext& context, T& value) {
    const T before = value;
    const std::array<const void*, 3> arguments{&before, &step, &zone};
    or_throw(context, plus(context, &value, arguments.data()));
    // '1 month -29 days' can stand still or go back, and infinity never moves.
    if (order(value, before) * order(step, Interval{}) > 0) return true;
    throw Error(sqlstate::kInvalidParameterValue, "step does not advance the series");
  });
}

Generator<Timestamp> times(Timestamp start, Timestamp stop, Interval step) {
  return times_in_zone(start, stop, step, String("UTC"));
}

}  // namespace

void register_series(Registry& registry) {
  constexpr std::string_view kName = "generate_series";
  registry.add_set_function<integers<int32_t>>(kName);
  registry.add_set_function<integers_by<int32_t>>(kName);
  registry.add_set_function<integers<int64_t>>(kName);
  registry.add_set_function<integers_by<int64_t>>(kName);
  registry.add_set_function<decimals>(kName);
  registry.add_set_function<decimals_by>(kName);
  registry.add_set_function<times>(kName);
  registry.add_set_function<times_in_zone<TimestampTz>>(kName, {""}, Zoned::Yes);
}

}  // namespace freshet::functions
