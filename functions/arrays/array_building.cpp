// New arrays, from values, rows and other arrays. A NULL array counts as an empty one where an element is added.

#include "functions/arrays/array.h"
#include "functions/builtins.h"

namespace freshet::functions {
namespace {

/// There is at least one value, and all have one type.
Array construct(CallContext& context, const AnyValues& values) {
  ArrayBuilder builder(values.type(0));
  for (size_t i = 0; i < values.size(); ++i) builder.add(values[i]);
  return builder.finish(context);
}

void add_all(ArrayBuilder& builder, const Array& array) {
  const ArrayView elements(array);
  builder.add(elements, 0, elements.size());
}

std::optional<Array> concatenate(CallContext& context, const std::optional<Array>& a, const std::optional<Array>& b) {
  if (!a || !b) return a ? a : b;
  ArrayBuilder builder(ArrayView(*a).element_type());
  add_all(builder, *a);
  add_all(builder, *b);
  return builder.finish(context);
}

/// Made for each type, since a NULL array does not say which it has.
template <TypeId kType, bool kAtEnd>
Outcome add_element(CallContext& context, void* result, const void* const* arguments) noexcept {
  return catching(context, [&] {
    const void* const array = arguments[kAtEnd ? 0 : 1];
    ArrayBuilder builder(kType);
    if (!kAtEnd) builder.add(arguments[0]);
    if (array != nullptr) add_all(builder, load<Array>(array));
    if (kAtEnd) builder.add(arguments[1]);
    return store(result, builder.finish(context));
  });
}

/// Leaves out the elements that are `old`, and calls `replace` for each.
Array substitute(CallContext& context, const Array& array, const void* old, const auto& replace) {
  const ArrayView elements(array);
  const std::string key = element_key(elements.element_type(), old);
  ArrayBuilder builder(elements.element_type());
  for (size_t i = 0; i < elements.size(); ++i)
    elements.key_at(i) == key ? replace(builder) : builder.add(elements, i, 1);
  return builder.finish(context);
}

Array remove_element(CallContext& context, const Array& array, const void* old) {
  return substitute(context, array, old, [](ArrayBuilder&) {});
}

Array replace_element(CallContext& context, const Array& array, const void* old, const void* replacement) {
  return substitute(context, array, old, [&](ArrayBuilder& builder) { builder.add(replacement); });
}

Outcome collect(CallContext& context, void* result, const Batch& rows) noexcept {
  if (rows.size == 0) return Outcome::Null;
  return catching(context, [&] {
    const Column& values = rows.columns[0];
    ArrayBuilder builder(values.type.id);
    for (size_t row = 0; row < rows.size; ++row) {
      for (int64_t i = 0; i < rows.weight(row); ++i) builder.add(values.at(row));
    }
    return store(result, builder.finish(context));
  });
}

template <TypeId kType>
void add_for_type(Registry& registry) {
  constexpr TypeId kArray = array_of(kType);
  const auto add = [&](std::string_view name, std::initializer_list<TypeId> parameters, ScalarCall call) {
    registry.add(name, {parameters, {kArray, true}, call, false});
  };
  add("$array", {AnyValues::kTypeId}, ThunkOf<construct>::call_catching);
  if (kType == TypeId::Varchar) return;  // It converts to Text.
  for (const std::string_view name : {"array_append", "||"}) add(name, {kArray, kType}, add_element<kType, true>);
  for (const std::string_view name : {"array_prepend", "||"}) add(name, {kType, kArray}, add_element<kType, false>);
  registry.add_collector({"array_agg", {kType}, kArray, collect});
}

}  // namespace

void register_array_building(Registry& registry) {
  for_each_scalar_type([&]<TypeId kType>() { add_for_type<kType>(registry); });
  registry.add_polymorphic<concatenate>("array_cat");
  registry.add_polymorphic<concatenate>("||");
  registry.add_polymorphic<remove_element>("array_remove");
  registry.add_polymorphic<replace_element>("array_replace");
}

}  // namespace freshet::functions
