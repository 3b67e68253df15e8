#pragma once

// The C++ types by which a function's signature tells apart SQL types that share a layout. See also calendar.h.

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "common/datum.h"

namespace freshet::functions {

/// Every type but Unknown and the arrays.
inline constexpr auto kScalarTypes = [] {
  std::array<TypeId, static_cast<size_t>(kLastScalarType)> types{};
  for (size_t i = 0; i < types.size(); ++i) types[i] = static_cast<TypeId>(i + 1);
  return types;
}();

/// Whether the text of a value does.
constexpr bool depends_on_time_zone(TypeId id) { return element_of(id) == TypeId::TimestampTz; }

/// Calls `body.template operator()<id>()` for each of kScalarTypes.
void for_each_scalar_type(const auto& body) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    (body.template operator()<kScalarTypes[I]>(), ...);
  }(std::make_index_sequence<kScalarTypes.size()>());
}

struct Bytea : String {
  static constexpr TypeId kTypeId = TypeId::Bytea;
};

struct Uuid : String {
  static constexpr TypeId kTypeId = TypeId::Uuid;
  static constexpr size_t kSize = 16;
};

struct Jsonb : Composite {
  static constexpr TypeId kTypeId = TypeId::Jsonb;
};

struct Json : String {
  static constexpr TypeId kTypeId = TypeId::Json;
};

/// Its key() is the text without the spaces at its end, and its contents() has them.
struct Bpchar : Composite {
  static constexpr TypeId kTypeId = TypeId::Bpchar;
};

/// For results. A parameter that takes a name is text.
struct Name : String {
  static constexpr TypeId kTypeId = TypeId::Name;
  static constexpr size_t kMaxBytes = 63;
};

struct Char : String {
  static constexpr TypeId kTypeId = TypeId::Char;

  static Char of(char byte) { return {String({&byte, byte == '\0' ? 0U : 1U})}; }
  char byte() const { return size() == 0 ? '\0' : *data(); }
};

struct Void : String {
  static constexpr TypeId kTypeId = TypeId::Void;
};

/// Stands for the element type in a polymorphic signature, where a parameter of that type is a `const void*` that is
/// null for NULL, and a result is an Element.
inline constexpr auto kAnyElement = static_cast<TypeId>(kArrayBit - 1);

struct Array : Composite {
  static constexpr TypeId kTypeId = array_of(kAnyElement);
};

struct Int2Vector : Array {
  static constexpr TypeId kTypeId = TypeId::Int2Vector;
};

struct OidVector : Array {
  static constexpr TypeId kTypeId = TypeId::OidVector;
};

/// A datum of any layout, or NULL. Long text stays where it is.
class Element {
 public:
  static constexpr TypeId kTypeId = kAnyElement;

  Element() = default;
  template <class T>
  explicit Element(const T& datum) : width_(sizeof datum) {
    std::memcpy(bytes_, &datum, sizeof datum);
  }

  /// A null pointer for NULL.
  const void* data() const { return width_ == 0 ? nullptr : bytes_; }
  size_t width() const { return width_; }

 private:
  alignas(8) char bytes_[sizeof(Decimal)] = {};
  size_t width_ = 0;
};

/// As a last parameter: any number of further arguments, of any types.
struct AnyValues {
  static constexpr TypeId kTypeId = TypeId::Unknown;

  size_t size() const { return types.size(); }
  TypeId type(size_t index) const { return static_cast<TypeId>(types[index]); }

  /// A datum, or a null pointer for NULL.
  const void* operator[](size_t index) const { return datums[index]; }

  std::string_view types;
  std::string_view time_zone;
  const void* const* datums = nullptr;
};

}  // namespace freshet::functions
