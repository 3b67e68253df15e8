#include "formats/epoch.h"

#include <fmt/core.h>

#include "functions/decimal.h"
#include "functions/signature.h"
#include "functions/text_form.h"
#include "functions/times.h"

namespace freshet {
namespace {

using functions::WideInt;

struct Unit {
  std::string_view name;
  int64_t nanos;
};

constexpr Unit kUnits[] = {{"", 0},
                           {"days", 1000 * kMicrosPerDay},
                           {"seconds", 1'000'000'000},
                           {"milliseconds", 1'000'000},
                           {"microseconds", 1'000},
                           {"nanoseconds", 1}};

std::string text_of(const Decimal& count) { return to_text(Value::of(TypeId::Numeric, count)); }

/// Rounds to the nearest microsecond, as the same time does when it is written out.
std::optional<int64_t> micros_of(const Decimal& count, int64_t nanos) {
  const functions::WideDecimal exact(WideInt(count.digits()) * nanos, count.scale() + 3);
  const WideInt micros = functions::rescale(exact, 0, functions::Rounding::HalfAwayFromZero).digits;
  if (micros <= kTimeMinusInfinity || micros >= kTimeInfinity) return std::nullopt;
  return static_cast<int64_t>(micros);
}

/// False if the type has no such value.
bool store_micros(Type type, int64_t micros, void* datum) {
  using namespace functions;
  const bool rounds = type.precision != Type::kUnconstrained;
  if (type.id == TypeId::Interval) {
    store(datum, Interval{.micros = micros});
  } else if (type.id == TypeId::Time) {
    if (micros < 0 || micros > kMicrosPerDay) return false;
    store(datum, rounds ? fit_time({micros}, type.precision) : Time{micros});
  } else if (!Timestamp::in_range(micros)) {
    return false;
  } else if (type.id == TypeId::Date) {
    // Taking the day of any instant would turn a count of days, misdeclared, into 1 January 1970.
    if (micros % kMicrosPerDay != 0) return false;
    store(datum, Date{static_cast<int32_t>(micros / kMicrosPerDay)});
  } else if (rounds) {
    CallContext context;
    return store(datum, fit_timestamp(context, {micros}, type.precision)) == Outcome::Value;
  } else {
    store(datum, Timestamp{micros});
  }
  return true;
}

/// False unless Debezium writes one of PostgreSQL's infinities as this count.
bool store_infinity(Type type, Int128 count, TimeUnit unit, void* datum) {
  if (type.id == TypeId::Date && unit == TimeUnit::Days) {
    // Days overflow 32 bits, in one way in the log and in others in a snapshot. All land before 4713 BC.
    const bool is_future = count == -2'147'472'692 || count == -622'191'234 || count == -622'191'233;
    if (!is_future && count != -2'147'472'691 && count != -625'821'272) return false;
    *static_cast<int32_t*>(datum) = parse_value(type, is_future ? "infinity" : "-infinity").as<int32_t>();
    return true;
  }
  if (type.id != TypeId::Timestamp && type.id != TypeId::TimestampTz) return false;
  using Limits = std::numeric_limits<int64_t>;
  const bool is_infinite = unit == TimeUnit::Nanoseconds ? count == Limits::max() || count == Limits::min()
                                                         : count == kJdbcInfinity || count == kJdbcMinusInfinity;
  if (is_infinite) *static_cast<int64_t*>(datum) = count > 0 ? kTimeInfinity : kTimeMinusInfinity;
  return is_infinite;
}

}  // namespace

std::vector<TimeUnit> take_time_units(const Schema& fields, ConnectorOptions& options) {
  const auto take = [&](const std::string& name, TimeUnit otherwise) {
    const std::optional<std::string> text = options.take(name);
    return text ? parse_time_unit(name, *text) : otherwise;
  };
  const TimeUnit common = take("timestamp_unit", TimeUnit::Undeclared);
  std::vector<TimeUnit> units;
  for (const Field& field : fields) {
    const auto first = static_cast<size_t>(std::ranges::find(fields, field.name, &Field::name) - fields.begin());
    if (first < units.size()) {
      units.push_back(units[first]);
    } else {
      units.push_back(is_temporal(element_of(field.type.id)) ? take(field.name + ".timestamp_unit", common) : common);
    }
  }
  return units;
}

void store_epoch(Type type, const Decimal& count, TimeUnit unit, void* datum) {
  if (unit == TimeUnit::Undeclared) {
    throw Error(
        sqlstate::kInvalidDatetimeFormat,
        fmt::format("the number {} has no declared unit, so it is no value of type {}", text_of(count), type.name()))
        .with_hint("Set the option timestamp_unit to 'seconds', 'milliseconds', 'microseconds' or 'nanoseconds'.");
  }
  if (count.scale() == 0 && store_infinity(type, count.digits(), unit, datum)) return;
  const auto [name, nanos] = kUnits[static_cast<size_t>(unit)];
  if (const std::optional<int64_t> micros = micros_of(count, nanos); micros && store_micros(type, *micros, datum))
    return;
  throw Error(sqlstate::kDatetimeFieldOverflow,
              fmt::format("{} {} is no value of type {}", text_of(count), name, type.name()))
      .with_hint(type.id == TypeId::Date ? "A date is a whole number of days after 1970. Check the unit."
                                         : "Check the unit.");
}

}  // namespace freshet
