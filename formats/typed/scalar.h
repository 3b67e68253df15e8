#pragma once

// A value as its writer meant it: in the SQL type that is closest to its schema's, whichever column it is bound for.

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/epoch.h"
#include "functions/calendar.h"
#include "functions/sql_types.h"

namespace freshet::typed {

using functions::Element;

struct Scalar {
  TypeId type = TypeId::Unknown;
  Element datum;  ///< Long text stays where it is.

  template <class T>
  static Scalar of(TypeId type, const T& datum) {
    return {type, Element(datum)};
  }
};

/// The datum that `fill` stores at the address that it gets.
Element make_datum(Type type, const auto& fill) {
  return with_layout(type.layout(), [&]<class T>() {
    T datum{};
    fill(&datum);
    return Element(datum);
  });
}

// These throw if the type cannot hold the value.

/// Text and Json must be UTF-8. For those, and for Bytea and Uuid.
Scalar string_scalar(TypeId type, std::string_view bytes);

/// `digits` is in two's complement, with the highest byte first.
Scalar decimal_scalar(std::string_view digits, int64_t scale);

/// For the types of time: so many units after 1970 or after midnight, or so long an interval.
Scalar time_scalar(TypeId type, Int128 count, TimeUnit unit);

/// As to_jsonb() spells it.
void append_json(std::string& out, const Scalar& scalar);

}  // namespace freshet::typed
