#pragma once

// Object identifiers, and the types such as regclass that print one as a name. A reference carries its name, so only
// making one needs the catalog.

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/big_endian.h"
#include "common/value.h"
#include "functions/function.h"

namespace freshet::functions {

struct Oid {
  static constexpr TypeId kTypeId = TypeId::Oid;

  uint32_t number() const { return static_cast<uint32_t>(value); }

  int64_t value = 0;
};

struct Reference : Composite {
  uint32_t number() const { return read_big_endian<uint32_t>(data()); }
  std::string_view name() const { return contents().substr(sizeof(uint32_t)); }
};

template <TypeId kType>
struct ReferenceOf : Reference {
  static constexpr TypeId kTypeId = kType;
};

/// With no name it prints as an object that does not exist does: as the number, or as "-" for 0.
Reference make_reference(CallContext& context, uint32_t number, std::string_view name = {});
Value reference_value(TypeId type, uint32_t number, std::string_view name = {});

/// The number, if the text of a reference is one rather than a name. Throws if it is too large.
std::optional<uint32_t> reference_number(std::string_view text);

}  // namespace freshet::functions
