#include <array>
#include <functional>

#include "common/ordering.h"
#include "functions/builtins.h"

namespace freshet::functions {

template <class T>
const T& comparable(const T& value) {
  return value;
}
inline int32_t comparable(Date date) { return date.days; }
inline int64_t comparable(Timestamp time) { return time.micros; }
inline int64_t comparable(TimestampTz time) { return time.micros; }
inline int64_t comparable(Time time) { return time.micros; }

template <class Relation, class A, class B>
bool holds(const A& a, const B& b) {
  using Common = std::common_type_t<decltype(comparable(a)), decltype(comparable(b))>;
  const Common& left = comparable(a);
  const Common& right = comparable(b);
  if constexpr (std::is_integral_v<Common>) {
    return Relation()(left, right);
  } else if constexpr (std::is_same_v<Relation, std::equal_to<>> || std::is_same_v<Relation, std::not_equal_to<>>) {
    return Relation()(equal(left, right), true);
  } else {
    return Relation()(compare(left, right), 0);
  }
}

bool logical_not(bool value) { return !value; }

namespace {

template <class A, class B>
void add_pair(Registry& registry) {
  registry.add<holds<std::equal_to<>, A, B>>("=");
  registry.add<holds<std::not_equal_to<>, A, B>>("<>");
  registry.add<holds<std::less<>, A, B>>("<");
  registry.add<holds<std::less_equal<>, A, B>>("<=");
  registry.add<holds<std::greater<>, A, B>>(">");
  registry.add<holds<std::greater_equal<>, A, B>>(">=");
}

/// Each of the types compares with each.
template <class... Types>
void add_family(Registry& registry) {
  const auto add_row = [&]<class A>() { (add_pair<A, Types>(registry), ...); };
  (add_row.template operator()<Types>(), ...);
}

/// Types that compare as their layout T does share its code.
template <class T>
void add_by_layout(Registry& registry, TypeId type) {
  const std::array parameters{type, type};
  const auto add = [&]<class Relation>(std::string_view name, Relation) {
    registry.add(name, {parameters, {TypeId::Bool}, ThunkOf<holds<Relation, T, T>>::call});
  };
  add("=", std::equal_to<>());
  add("<>", std::not_equal_to<>());
  add("<", std::less<>());
  add("<=", std::less_equal<>());
  add(">", std::greater<>());
  add(">=", std::greater_equal<>());
}

}  // namespace

void register_comparisons(Registry& registry) {
  add_family<bool>(registry);
  add_family<int16_t, int32_t, int64_t>(registry);
  add_family<float, double>(registry);
  add_family<Decimal>(registry);
  add_family<String>(registry);
  add_family<Date>(registry);
  add_family<Time>(registry);
  add_family<Timestamp>(registry);
  add_family<TimestampTz>(registry);
  add_family<Interval>(registry);
  add_by_layout<int64_t>(registry, TypeId::Oid);
  for (const TypeId type : kScalarTypes) {
    if (Type(type).layout() == Layout::String && !is_string(type)) add_by_layout<String>(registry, type);
    if (Type(type).layout() == Layout::Composite) add_by_layout<Composite>(registry, type);
    add_by_layout<Composite>(registry, array_of(type));
  }
  registry.add<logical_not>("not");
}

}  // namespace freshet::functions
