#pragma once

// What PostgreSQL's pg_type says of each of our types. Drivers have these numbers and names built in.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/type.h"

namespace freshet {

struct PostgresType {
  TypeId id = TypeId::Unknown;
  uint32_t oid = 0;
  std::string name;      ///< "int4", "_int4".
  std::string sql_name;  ///< "integer", "integer[]".
  int16_t length = -1;   ///< Of PostgreSQL's own datum; negative if it varies.
  char category = 'U';
  bool preferred = false;  ///< Within its category, when overloads compete.
  char alignment = 'i';
  char storage = 'p';
  uint32_t collation = 0;
  uint32_t element_oid = 0;  ///< What a subscript gives.
  uint32_t array_oid = 0;

  /// The names of its input, output, receive and send functions are this and "in", "out", "recv" and "send".
  std::string function_prefix;

  bool by_value() const { return length > 0 && length <= 8; }
};

/// Every type that PostgreSQL has too, arrays and `unknown` included.
std::span<const PostgresType> postgres_types();

/// An array that PostgreSQL lacks, that of void, is described as text[].
const PostgresType& postgres_type(TypeId id);

/// Null if we have no such type.
const PostgresType* find_postgres_type(uint32_t oid);
const PostgresType* find_postgres_type(std::string_view name);

/// As in RowDescription and pg_attribute: -1 for none.
int32_t type_modifier(Type type);

/// The inverse. It ignores a modifier that the type cannot have.
Type with_modifier(TypeId id, int32_t modifier);

}  // namespace freshet
