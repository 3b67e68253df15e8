#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace freshet {

/// The numbers are stored in data folders: add at the end.
enum class TypeId : uint8_t {
  Unknown,  ///< A quoted literal or NULL that the binder has not typed yet. Never in a plan.
  Bool,
  Int16,
  Int32,
  Int64,
  Float32,
  Float64,
  Numeric,
  Text,
  Varchar,
  Date,         ///< Days since 1970-01-01; the least and greatest int32_t are -infinity and infinity.
  Timestamp,    ///< Microseconds since 1970-01-01; the least and greatest int64_t are -infinity and infinity.
  TimestampTz,  ///< The same, in UTC.
  Interval,
  Time,  ///< Microseconds since midnight.
  Bytea,
  Uuid,  ///< Its 16 bytes, as a String.
  Jsonb,
  Json,    ///< The text as it was given.
  Bpchar,  ///< CHARACTER(n). A Composite whose key is the text and whose remainder is the padding.
  Name,    ///< Text of at most 63 bytes.
  Char,    ///< "char": a String of one byte other than zero, or of none.
  Oid,     ///< An unsigned 32-bit number, in an int64_t.

  // References to objects. Composites whose key is the object's number and whose remainder is its name.
  RegClass,
  RegType,
  RegProc,
  RegProcedure,
  RegNamespace,
  RegRole,

  // Stored as smallint[] and oid[] are, but subscripts start from 0.
  Int2Vector,
  OidVector,

  Void,  ///< An empty String.
};
inline constexpr TypeId kLastScalarType = TypeId::Void;

/// Every type has an array type, whose number is the element's with this bit set.
inline constexpr uint8_t kArrayBit = 0x80;
constexpr bool is_array(TypeId id) { return (static_cast<uint8_t>(id) & kArrayBit) != 0; }
constexpr TypeId array_of(TypeId id) { return static_cast<TypeId>(static_cast<uint8_t>(id) | kArrayBit); }
constexpr TypeId element_of(TypeId id) { return static_cast<TypeId>(static_cast<uint8_t>(id) & ~kArrayBit); }

constexpr bool is_integer(TypeId id) { return id >= TypeId::Int16 && id <= TypeId::Int64; }
constexpr bool is_float(TypeId id) { return id == TypeId::Float32 || id == TypeId::Float64; }
constexpr bool is_number(TypeId id) { return is_integer(id) || is_float(id) || id == TypeId::Numeric; }
constexpr bool is_timestamp(TypeId id) { return id == TypeId::Timestamp || id == TypeId::TimestampTz; }

/// The types whose values are text as they stand, and go to Text parameters with no cast.
constexpr bool is_string(TypeId id) { return id == TypeId::Text || id == TypeId::Varchar || id == TypeId::Name; }

constexpr bool is_textual(TypeId id) { return is_string(id) || id == TypeId::Bpchar; }

/// The type under which functions and arrays know a value.
constexpr TypeId as_parameter(TypeId id) { return is_string(id) ? TypeId::Text : id; }

constexpr bool is_reference(TypeId id) { return id >= TypeId::RegClass && id <= TypeId::RegRole; }
constexpr bool is_vector(TypeId id) { return id == TypeId::Int2Vector || id == TypeId::OidVector; }
constexpr TypeId vector_element(TypeId id) { return id == TypeId::Int2Vector ? TypeId::Int16 : TypeId::Oid; }

/// How values lie in memory (see datum.h). Storing, hashing and ordering depend on nothing else about a type.
enum class Layout : uint8_t { Bool, Int16, Int32, Int64, Float32, Float64, Decimal, String, Interval, Composite };

/// Whether a datum is a String, which may point to bytes that lie elsewhere.
constexpr bool holds_bytes(Layout layout) { return layout == Layout::String || layout == Layout::Composite; }

struct Type {
  static constexpr int32_t kUnconstrained = -1;

  TypeId id = TypeId::Unknown;
  int32_t precision = kUnconstrained;  ///< The p of NUMERIC(p, s) and TIMESTAMP(p), and the n of [VAR]CHAR(n).
  int32_t scale = kUnconstrained;      ///< The s of NUMERIC(p, s). An array has the modifiers of its elements.

  constexpr Type() = default;
  constexpr Type(TypeId id, int32_t precision = kUnconstrained, int32_t scale = kUnconstrained)
      : id(id), precision(precision), scale(scale) {}

  constexpr Layout layout() const {
    switch (id) {
      case TypeId::Bool:
        return Layout::Bool;
      case TypeId::Int16:
        return Layout::Int16;
      case TypeId::Int32:
      case TypeId::Date:
        return Layout::Int32;
      case TypeId::Int64:
      case TypeId::Timestamp:
      case TypeId::TimestampTz:
      case TypeId::Time:
      case TypeId::Oid:
        return Layout::Int64;
      case TypeId::Float32:
        return Layout::Float32;
      case TypeId::Float64:
        return Layout::Float64;
      case TypeId::Numeric:
        return Layout::Decimal;
      case TypeId::Interval:
        return Layout::Interval;
      case TypeId::Unknown:
      case TypeId::Text:
      case TypeId::Varchar:
      case TypeId::Bytea:
      case TypeId::Uuid:
      case TypeId::Json:
      case TypeId::Name:
      case TypeId::Char:
      case TypeId::Void:
        return Layout::String;
      default:
        return Layout::Composite;
    }
  }

  /// Bytes that one value takes in a column or a packed row.
  size_t width() const;

  /// As PostgreSQL's messages spell it: "bigint", "numeric(10,4)", "timestamp without time zone".
  std::string name() const;

  bool operator==(const Type&) const = default;
  void fields(auto& archive) { archive(id, precision, scale); }
};

/// A column of a relation or of a result.
struct Field {
  std::string name;
  Type type;
  bool nullable = true;

  bool operator==(const Field&) const = default;
  void fields(auto& archive) { archive(name, type, nullable); }
};

using Schema = std::vector<Field>;

Schema all_nullable(Schema schema);

}  // namespace freshet
