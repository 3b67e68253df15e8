#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/batch.h"
#include "plan/node.h"

namespace freshet {

/// A row as an entry of an ordered table: the ordered key of its partition, its ordered sort key, the packed row, and
/// last the sizes of the first two. So partitions lie together, and the row itself decides a tie.
struct SortedRow {
  explicit SortedRow(std::string_view entry);

  std::string_view partition;
  std::string_view head;  ///< The partition and the sort key: equal for peers, and only for them.
  std::string_view packed;
};

void append_sort_key(std::string& entry, const Batch& batch, size_t row, std::span<const plan::SortKey> keys);

/// Ends an entry that has its first three parts.
void seal_sorted_row(std::string& entry, size_t partition_size, size_t head_size);

}  // namespace freshet
