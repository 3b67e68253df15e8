#pragma once

#include <string>

#include "catalog/relation.h"
#include "common/batch.h"

namespace freshet {

/// How the rows of a table or view lie in ordered tables. An entry is a head and then the packed row. The head is the
/// ordered key, which may have no columns, or in an append-only view a serial number, so that its rows are only ever
/// added at the end.
class RowFormat {
 public:
  static constexpr size_t kSerialBytes = 8;

  explicit RowFormat(const Relation& relation);

  bool has_serials() const { return has_serials_; }

  /// For a relation without serials. Returns the size of the head.
  size_t encode(std::string& entry, const Batch& batch, size_t row) const;

  /// The packed row of an entry.
  std::string_view row_of(std::string_view entry) const;

 private:
  const Relation& relation_;
  bool has_serials_;
};

}  // namespace freshet
