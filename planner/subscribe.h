#pragma once

#include <optional>

#include "catalog/catalog.h"
#include "common/copy_format.h"

namespace freshet::planned {

struct Subscribe {
  RelationPtr relation;
  Schema columns;  ///< epoch, diff, and the relation's visible columns.
  bool snapshot = true;
  bool progress = false;
  std::optional<uint64_t> after;   ///< Never with `snapshot`.
  std::optional<CopyFormat> copy;  ///< For COPY (SUBSCRIBE ...) TO STDOUT.
};

}  // namespace freshet::planned
