#pragma once

#include <optional>
#include <string>

#include "catalog/catalog.h"

namespace freshet::planned {

/// Any DDL but CREATE TABLE AS. New ids count up from the catalog's next_id().
struct ChangeCatalog {
  std::string tag;       ///< The command tag, such as "CREATE STREAM".
  std::string names;     ///< Of what it changes, for messages.
  CatalogChange change;  ///< Empty if IF EXISTS or IF NOT EXISTS left nothing to do.

  /// Of RESET TO. The connector of the one relation that changes is to turn it into that relation's new start.
  std::optional<std::string> reset_to;
};

/// `rows` gives the table's visible columns.
struct CreateTableAs {
  Relation table;
  plan::Node rows;
};

}  // namespace freshet::planned
