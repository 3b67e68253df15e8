// Casts and modifiers of arrays, which apply those of the element type to each element.

#include "functions/arrays/array_casts.h"

#include <algorithm>
#include <vector>

#include "functions/arrays/array.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

/// Calls `function` with each element of the first argument in its place.
Outcome map_elements(CallContext& context, void* result, const void* const* arguments, const ScalarFunction& function) {
  return catching(context, [&] {
    const auto array = load<Array>(arguments[0]);
    const ArrayView elements(array);
    std::vector<const void*> inner(arguments, arguments + function.parameters.size() + (function.zoned ? 1 : 0));
    ArrayBuilder builder(function.result);
    for (size_t i = 0; i < elements.size(); ++i) {
      const Element element = elements[i];
      inner[0] = element.data();
      Decimal room;  // The widest datum.
      const Outcome outcome = inner[0] == nullptr ? Outcome::Null : function.call(context, &room, inner.data());
      builder.add(or_throw(context, outcome) == Outcome::Value ? &room : nullptr);
    }
    return store(result, builder.finish(context));
  });
}

TypeId element_type_of(const void* array) { return ArrayView(load<Array>(array)).element_type(); }

template <TypeId kTo>
Outcome cast_elements(CallContext& context, void* result, const void* const* arguments) noexcept {
  const TypeId from = element_type_of(arguments[0]);
  if (from == (kTo == TypeId::Varchar ? TypeId::Text : kTo)) return store(result, load<Array>(arguments[0]));
  return map_elements(context, result, arguments, *find_cast(from, kTo)->function);
}

template <bool kTruncates>
Outcome fit_elements(CallContext& context, void* result, const void* const* arguments) noexcept {
  const std::array parameters{element_type_of(arguments[0]), TypeId::Int32, TypeId::Int32};
  const size_t count = parameters[0] == TypeId::Numeric ? 3 : 2;
  const ScalarFunction* fit = find_function(kTruncates ? "$truncate" : "$fit", std::span(parameters).first(count));
  return map_elements(context, result, arguments, *fit);
}

void add_casts_to(Registry& registry, TypeId to, ScalarCall call) {
  for (const TypeId from : kScalarTypes) {
    const Cast cast = registry.cast(from, to);
    if (cast.function == nullptr) continue;
    const std::array parameters{array_of(from), TypeId::Text};
    const bool zoned = cast.function->zoned;
    const Signature signature{std::span(parameters).first(zoned ? 2 : 1), {array_of(to), true}, call};
    if (Registry::Entry entry = registry.add_cast(cast.context, signature); zoned) entry.zoned();
  }
}

}  // namespace

void derive_array_casts(Registry& registry) {
  for_each_scalar_type([&]<TypeId kTo>() { add_casts_to(registry, kTo, cast_elements<kTo>); });
}

void register_array_modifiers(Registry& registry) {
  using enum TypeId;
  const auto add = [&](std::string_view name, TypeId element, ScalarCall call) {
    const std::array parameters{array_of(element), Int32, Int32};
    registry.add(name, {std::span(parameters).first(element == Numeric ? 3 : 2), {parameters[0], true}, call});
  };
  for (const TypeId element : {Numeric, Varchar, Time, Timestamp, TimestampTz})
    add("$fit", element, fit_elements<false>);
  add("$truncate", Varchar, fit_elements<true>);
}

}  // namespace freshet::functions
