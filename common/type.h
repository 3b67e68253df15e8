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
};

/// Every type has an array type, whose number is the element's with this bit set.
inline constexpr uint8_t kArrayBit = 0x80;
constexpr bool is_array(TypeId id) { return (static_cast<uint8_t>(id) & kArrayBit) != 0; }
constexpr TypeId array_of(TypeId id) { return static_cast<TypeId>(static_cast<uint8_t>(id) | kArrayBit); }
constexpr TypeId element_of(TypeId id) { return static_cast<TypeId>(static_cast<uint8_t>(id) & ~kArrayBit); }

/// How values lie in memory (see datum.h). Storing, hashing and ordering depend on nothing else about a type.
enum class Layout : uint8_t { Bool, Int16, Int32, Int64, Float32, Float64, Decimal, String, Interval, Composite };

/// Whether a datum is a String, which may point to bytes that lie elsewhere.
constexpr bool holds_bytes(Layout layout) { return layout == Layout::String || layout == Layout::Composite; }

struct Type {
  static constexpr int32_t kUnconstrained = -1;

  TypeId id = TypeId::Unknown;
  int32_t precision = kUnconstrained;  ///< The p of NUMERIC(p, s) and TIMESTAMP(p), and the n of VARCHAR(n).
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
        return Layout::String;
      case TypeId::Jsonb:
        break;
    }
    return Layout::Composite;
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

}  // namespace freshet
