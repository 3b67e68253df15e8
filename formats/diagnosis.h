#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/copy_decoder.h"
#include "formats/record_index.h"

namespace freshet {

/// Says what is wrong with a record, checking in PostgreSQL's order. The decoder's loops only find out which record is
/// the first bad one.
struct Diagnosis {
  std::string_view relation;
  const Schema& fields;
  const CopyFormat& format;
  const RecordIndex& index;
  bool starts_data = false;
  std::string_view time_zone;

  std::optional<CopyFailure> of_header() const;

  /// `record` is known to be bad. It may be index.records(), for the bytes that no line end follows.
  CopyFailure of_record(size_t record) const;
};

/// The error for a row that has a NULL in a field that takes none.
Error not_null_violation(std::string_view relation, const Schema& fields, const std::vector<Value>& row);

}  // namespace freshet
