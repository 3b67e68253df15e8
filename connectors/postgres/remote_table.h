#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/type.h"
#include "connectors/postgres/connection.h"

namespace freshet::postgres {

struct RemoteColumn {
  std::string name;
  int number = 0;  ///< Stays through a rename, and is never used again.
  std::string type_name;
  Type type;  ///< Of a domain, its base. Unknown, or an array of that, if Freshet has no such type.
  bool generated = false;
  bool needs_value = false;  ///< NOT NULL, with no default.
};

/// A table as PostgreSQL's catalog has it.
struct RemoteTable {
  uint32_t oid = 0;
  std::string schema;  ///< Quoted where SQL needs it.
  std::string name;    ///< Likewise, and with its schema.
  bool partitioned = false;
  std::vector<RemoteColumn> columns;

  /// `name` is as in SQL. Takes no lock. None if there is no such relation; throws if it is not a table.
  static std::optional<RemoteTable> find(Connection& connection, const std::string& name);

  /// Throws if it is missing or generated.
  const RemoteColumn& column(const std::string& column_name) const;

  /// For FROM, UPDATE and DELETE: with its partitions, but without tables that inherit from it.
  std::string own_rows() const { return partitioned ? name : "ONLY " + name; }
};

/// Throws unless the text of a `from` can, for some values at least, be read as a `to`. Values of a key must also stay
/// distinct. One of the two types is that of `column`, and the other that of `field`.
void require_conversion(Type from, Type to, bool is_key, const RemoteColumn& column, const Field& field);

}  // namespace freshet::postgres
