// Between integers and the catalogs' scalar types. An integer and an oid convert by their 32 bits.

#include <utility>

#include "functions/builtins.h"
#include "functions/failures.h"
#include "functions/identifiers/reference.h"

namespace freshet::functions {
namespace {

template <class T>
Oid bits_to_oid(T value) {
  return {static_cast<uint32_t>(int32_t{value})};
}

Result<Oid> bigint_to_oid(CallContext& context, int64_t value) {
  if (!std::in_range<uint32_t>(value)) return fail(context, sqlstate::kNumericValueOutOfRange, "OID out of range");
  return Oid{value};
}

template <class From, class To>
To number_as(const From& identifier) {
  if constexpr (std::is_same_v<To, Oid>) {
    return {identifier.number()};
  } else {
    return static_cast<To>(identifier.number());
  }
}

template <class From>
void add_casts_to_integers(Registry& registry) {
  registry.add_cast<number_as<From, int32_t>>(CastContext::Assignment);
  registry.add_cast<number_as<From, int64_t>>(CastContext::Assignment);
}

int32_t char_to_integer(const Char& value) { return static_cast<int32_t>(static_cast<int8_t>(value.byte())); }

Result<Char> integer_to_char(CallContext& context, int32_t value) {
  if (!std::in_range<int8_t>(value)) return out_of_range(context, TypeId::Char);
  return Char::of(static_cast<char>(value));
}

}  // namespace

void register_identifier_casts(Registry& registry) {
  registry.add_cast<bits_to_oid<int16_t>>(CastContext::Implicit);
  registry.add_cast<bits_to_oid<int32_t>>(CastContext::Implicit);
  registry.add_cast<bigint_to_oid>(CastContext::Implicit);
  add_casts_to_integers<Oid>(registry);
  for_each_scalar_type([&]<TypeId kType>() {
    if constexpr (is_reference(kType)) {
      registry.add_cast<number_as<ReferenceOf<kType>, Oid>>(CastContext::Implicit);
      add_casts_to_integers<ReferenceOf<kType>>(registry);
    }
  });
  registry.add_cast<char_to_integer>(CastContext::Explicit);
  registry.add_cast<integer_to_char>(CastContext::Explicit);
}

}  // namespace freshet::functions
