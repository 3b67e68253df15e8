#pragma once

#include <string>

#include "connectors/connector.h"
#include "connectors/postgres/connection.h"

namespace freshet::postgres {

/// What a source's or sink's definition says.
struct Link {
  /// Throws if an option is missing or unknown.
  explicit Link(const Relation& relation) : name("freshet_" + relation.connector->identity) {
    ConnectorOptions options = options_of(relation);
    dsn = options.require("dsn");
    table = options.require("table");
    options.require_all_taken(relation.connector->name, "The options are dsn and table.");
  }

  /// For the connections of a running source or sink, which end their predecessors.
  Address running() const { return {dsn, name}; }

  std::string name;  ///< Of all that it keeps in PostgreSQL.
  std::string dsn;
  std::string table;
};

}  // namespace freshet::postgres
