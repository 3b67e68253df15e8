#pragma once

#include <span>
#include <string>

#include "catalog/relation.h"
#include "common/batch.h"

namespace freshet {

/// How the rows of a table or view lie in ordered tables. An entry is a head and then the packed row. The head is the
/// ordered key, which may have no columns, or in an append-only view a serial number, so that its rows are only ever
/// added at the end. In an index the head is the ordered values of its columns, so a lookup finds whole rows.
class RowFormat {
 public:
  static constexpr size_t kSerialBytes = 8;

  /// A null `index` stands for the key.
  explicit RowFormat(const Relation& relation, const Index* index = nullptr);

  std::span<const uint32_t> head_columns() const { return head_columns_; }

  bool has_serials() const { return has_serials_; }

  /// For a relation without serials. Returns the size of the head.
  size_t encode(std::string& entry, const Batch& batch, size_t row) const;

  /// The packed row of an entry.
  std::string_view row_of(std::string_view entry) const;

 private:
  const Relation& relation_;
  std::span<const uint32_t> head_columns_;
  bool has_serials_;
};

}  // namespace freshet
