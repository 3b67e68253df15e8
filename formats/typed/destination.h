#pragma once

#include "formats/debezium/spelled_bytes.h"
#include "formats/typed/scalar.h"
#include "functions/function.h"

namespace freshet::typed {

constexpr bool is_json(TypeId id) { return id == TypeId::Json || id == TypeId::Jsonb; }

/// What a value is to become: a column's, or an element of one.
struct Destination {
  Destination element() const { return {{element_of(type.id), type.precision, type.scale}, unit, bytes}; }

  /// Whether it can be made of any nested value, as JSON.
  bool takes_json() const { return is_json(type.id) || is_textual(type.id); }

  /// Whether any value of type `from` could convert.
  bool allows(TypeId from) const;

  /// Converts as an assignment does, or throws. Long text stays where it is, or lies in the context's arena.
  Element convert(CallContext& context, const Scalar& scalar) const;

  /// The 42804 error for what is not allowed. `from` names the writer's type.
  Error refusal(std::string_view from) const;

  Type type;
  TimeUnit unit = TimeUnit::Undeclared;  ///< Of plain numbers, if the type is one of time.
  ByteSpelling bytes = ByteSpelling::Native;
};

}  // namespace freshet::typed
