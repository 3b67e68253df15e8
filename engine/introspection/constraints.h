#pragma once

#include <string_view>
#include <vector>

#include "engine/introspection/viewer.h"

namespace freshet::introspection {

/// A primary key, a UNIQUE constraint or a CHECK. The first two share the oids of their indexes.
struct Constraint {
  uint32_t oid = 0;
  char kind = 'c';  ///< p, u or c.
  const Relation* relation = nullptr;
  std::string_view name;
  std::vector<uint32_t> columns;
  std::string_view condition;
};

std::vector<Constraint> constraints_of(const Viewer& viewer);

}  // namespace freshet::introspection
