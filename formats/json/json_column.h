#pragma once

#include "common/batch.h"
#include "formats/json/json_value.h"

namespace freshet {

/// Turns one member of many objects into datums, in a loop that is specialised to the column's type. The loop takes the
/// commonest spellings, and leaves all others to the JsonValueReader.
struct JsonColumnReader {
  JsonValueReader values;
  Column column;
  const Token* slots = nullptr;  ///< That of row 0. The token is 0 where the member is missing.
  size_t stride = 0;

  /// Fills the rows from `row` to `end`, and advances `row`. If it throws, that is the bad one.
  void read(size_t& row, size_t end) const;
};

}  // namespace freshet
