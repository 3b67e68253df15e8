// Aggregates WITHIN GROUP. The last column has the values, in order; a percentile's first has the fraction.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/ordering.h"
#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/failures.h"

namespace freshet::functions {
namespace {

/// The values that are not NULL, by their position from 0, with each copy counted.
class Ranked {
 public:
  explicit Ranked(const Batch& rows) : values_(rows.columns.back()) {
    ends_.reserve(rows.size);
    for (size_t row = 0; row < rows.size; ++row)
      ends_.push_back(size() + (values_.nulls[row] != 0 ? 0 : rows.weight(row)));
  }

  int64_t size() const { return ends_.empty() ? 0 : ends_.back(); }

  Element operator[](double position) const {
    const auto end =
        std::ranges::upper_bound(ends_, std::clamp<int64_t>(static_cast<int64_t>(position), 0, size() - 1));
    return with_layout(values_.type.layout(), [&]<class T>() { return Element(values_.as<T>()[end - ends_.begin()]); });
  }

 private:
  const Column& values_;
  std::vector<int64_t> ends_;
};

Element discrete(CallContext& /*context*/, const Ranked& values, double fraction) {
  return values[std::ceil(fraction * static_cast<double>(values.size())) - 1];
}

double between(CallContext& /*context*/, double low, double high, double share) { return low + share * (high - low); }

Interval between(CallContext& context, Interval low, Interval high, double share) {
  const auto apply = [&](std::string_view name, const Interval& left, const auto& right) {
    const TypeId types[] = {TypeId::Interval, kTypeOf<std::remove_cvref_t<decltype(right)>>};
    const void* arguments[] = {&left, &right};
    Interval result;
    if (find_function(name, types)->call(context, &result, arguments) == Outcome::Failed) throw Error(*context.error);
    return result;
  };
  return apply("+", apply("*", apply("-", high, low), share), low);
}

template <class T>
Element continuous(CallContext& context, const Ranked& values, double fraction) {
  const double position = fraction * static_cast<double>(values.size() - 1);
  const double whole = std::floor(position);
  if (whole == position) return values[whole];
  return Element(between(context, load<T>(values[whole].data()), load<T>(values[whole + 1].data()), position - whole));
}

double checked_fraction(const void* datum) {
  const auto fraction = load<double>(datum);
  if (fraction >= 0 && fraction <= 1) return fraction;
  throw Error(sqlstate::kNumericValueOutOfRange, fmt::format("percentile value {:g} is not between 0 and 1", fraction));
}

Outcome store_element(void* result, const Element& element) {
  std::memcpy(result, element.data(), element.width());
  return Outcome::Value;
}

template <auto kPick>
Outcome percentile(CallContext& context, void* result, const Batch& rows) noexcept {
  if (rows.size == 0 || rows.columns[0].at(0) == nullptr) return Outcome::Null;
  return catching(context, [&] {
    const double fraction = checked_fraction(rows.columns[0].at(0));
    const Ranked values(rows);
    return values.size() == 0 ? Outcome::Null : store_element(result, kPick(context, values, fraction));
  });
}

template <auto kPick>
Outcome percentiles(CallContext& context, void* result, const Batch& rows) noexcept {
  return catching(context, [&] {
    const Ranked values(rows);
    if (values.size() == 0 || rows.columns[0].at(0) == nullptr) return Outcome::Null;
    const ArrayView fractions(*static_cast<const Array*>(rows.columns[0].at(0)));
    ArrayBuilder builder(rows.columns[1].type.id);
    for (size_t i = 0; i < fractions.size(); ++i) {
      const Element value =
          fractions.is_null(i) ? Element() : kPick(context, values, checked_fraction(fractions[i].data()));
      builder.add(value.data());
    }
    return store(result, builder.finish(context));
  });
}

/// Of values that are equally frequent, the first.
Outcome mode(CallContext& /*context*/, void* result, const Batch& rows) noexcept {
  const Column& values = rows.columns[0];
  return with_layout(values.type.layout(), [&]<class T>() {
    const T* best = nullptr;
    const T* current = nullptr;
    int64_t best_count = 0;
    int64_t count = 0;
    for (size_t row = 0; row < rows.size; ++row) {
      if (values.nulls[row] != 0) continue;
      if (const T* value = values.as<T>() + row; current == nullptr || compare(*current, *value) != 0) {
        current = value;
        count = 0;
      }
      count += rows.weight(row);
      if (count <= best_count) continue;
      best = current;
      best_count = count;
    }
    return best == nullptr ? Outcome::Null : store_element(result, Element(*best));
  });
}

template <auto kPick>
void add_percentile(Registry& registry, const std::string& name, TypeId type) {
  registry.add_collector({name, {TypeId::Float64, type}, type, percentile<kPick>});
  if (is_array(type)) return;
  registry.add_collector({name, {array_of(TypeId::Float64), type}, array_of(type), percentiles<kPick>});
}

}  // namespace

void register_ordered_sets(Registry& registry) {
  add_percentile<continuous<double>>(registry, "percentile_cont", TypeId::Float64);
  add_percentile<continuous<Interval>>(registry, "percentile_cont", TypeId::Interval);
  for (const TypeId scalar : kScalarTypes) {
    for (const TypeId type : {scalar, array_of(scalar)}) {
      if (scalar != as_parameter(scalar)) continue;  // It converts to Text.
      add_percentile<discrete>(registry, "percentile_disc", type);
      registry.add_collector({"mode", {type}, type, mode});
    }
  }
}

}  // namespace freshet::functions
