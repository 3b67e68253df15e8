#pragma once

#include <span>

#include "common/batch.h"
#include "formats/field_text.h"
#include "formats/record_index.h"

namespace freshet {

/// Turns one field of many records into datums, in a loop that is specialised to the column's type.
struct ColumnReader {
  /// Columns are best read over this many rows in turn, whose bytes then stay in the first-level cache.
  static constexpr size_t kTileRows = 128;

  const RecordIndex& index;
  const CopyFormat& format;
  Arena& arena;
  Column column;
  uint32_t position = 0;  ///< Among the fields of a record.
  bool last = false;
  bool nullable = true;
  NullRule null_rule;
  std::string_view time_zone;

  /// Fills the rows from `begin` to `end`, given the first field of each row. Returns the first bad row, or `end`.
  size_t read(std::span<const uint32_t> first_fields, size_t begin, size_t end) const;
};

}  // namespace freshet
