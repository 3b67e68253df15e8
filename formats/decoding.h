#pragma once

// What decoders that are built on other decoders share.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/records.h"

namespace freshet {

/// An error on one line of bounded length, for a Rejection. `place` may be empty.
std::string reason_of(const Error& error, std::string_view place = "");

/// The fields, and after them the columns that CopyFormat::defaulted speaks of.
Schema with_missing_flags(Schema fields, size_t count);

/// Long text stays where it is.
void copy_datum(const Column& from, size_t from_row, const Column& to, size_t to_row);

/// Long text stays where it is.
Batch concatenate(const Schema& fields, std::span<const Batch> parts, Arena& arena);

/// Decodes those of some records that are present, and says what became of each.
class DecodedSubset {
 public:
  DecodedSubset() = default;
  DecodedSubset(RecordDecoder& decoder, std::span<const std::optional<std::string_view>> records, Arena& arena);

  const Batch& rows() const { return decoded_.rows; }
  size_t first_row(size_t record) const { return first_rows_[record]; }
  size_t row_count(size_t record) const { return first_rows_[record + 1] - first_rows_[record]; }

  /// Null unless the record was rejected.
  const std::string* reason(size_t record) const;

 private:
  DecodedRecords decoded_;
  std::vector<uint32_t> first_rows_;
};

}  // namespace freshet
