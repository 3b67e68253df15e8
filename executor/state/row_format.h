#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/relation.h"
#include "common/batch.h"

namespace freshet {

/// How the rows of a table or view lie in ordered tables. An entry is a head and then the packed row. The head is the
/// ordered key, which may have no columns, or in an append-only view a serial number, so that its rows are only ever
/// added at the end. In an index the head is the ordered values of its columns, so a lookup finds whole rows.
///
/// A serial may also be followed by kChunkMark and a chunk of many rows, which takes a fraction of the time and room.
/// So may the key of an append-only sink, which is then that of the first row, and the keys ascend.
class RowFormat {
 public:
  static constexpr size_t kSerialBytes = 8;
  static constexpr char kChunkMark = 0;  ///< No packed row starts with it.

  /// A null `index` stands for the key.
  explicit RowFormat(const Relation& relation, const Index* index = nullptr);

  std::span<const uint32_t> head_columns() const { return head_columns_; }

  bool has_serials() const { return has_serials_; }

  /// For a relation without serials. Returns the size of the head.
  size_t encode(std::string& entry, const Batch& batch, size_t row) const;

  bool has_chunks() const { return has_chunks_; }
  bool is_chunk(std::string_view entry) const { return has_chunks_ && row_of(entry).starts_with(kChunkMark); }

  /// The rows of an entry that is a chunk. Only the `wanted` columns get values; all of them if it is empty.
  Batch rows_of(std::string_view entry, std::vector<bool> wanted, Arena& arena) const;

  /// The packed row of any other entry.
  std::string_view row_of(std::string_view entry) const;

 private:
  const Relation& relation_;
  std::span<const uint32_t> head_columns_;
  bool has_serials_;
  bool has_chunks_;
};

}  // namespace freshet
