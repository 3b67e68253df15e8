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
  std::string_view head;  ///< The partition and the sort key.
  std::string_view packed;
};

void append_sort_key(std::string& entry, const Batch& batch, size_t row, std::span<const plan::SortKey> keys);

/// Ends a sort key with a row's arrival, in a fixed number of bytes.
void append_arrival(std::string& entry, const void* arrival, bool descending);

/// The head without any arrival: equal for the peers in a window, and only for them.
std::string_view peer_key(const plan::Window& window, const SortedRow& row);

/// The value in a column of a packed row, which is a time. NULL reads as minus infinity.
int64_t time_in(std::string_view packed, const Schema& schema, uint32_t column);

/// Ends an entry that has its first three parts.
void seal_sorted_row(std::string& entry, size_t partition_size, size_t head_size);

}  // namespace freshet
