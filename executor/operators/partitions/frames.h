#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/batch.h"
#include "plan/node.h"

namespace freshet {

/// Rows by their positions in a partition.
struct RowSpan {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
  bool operator==(const RowSpan&) const = default;
};

/// One partition in order, with a row for each copy. Rows that tie are peers, and form a group.
struct OrderedPartition {
  Batch rows;
  std::vector<uint32_t> group_of;      ///< By row.
  std::vector<uint32_t> group_starts;  ///< By group, and last the number of rows.

  RowSpan peers(size_t row) const { return {group_starts[group_of[row]], group_starts[group_of[row] + 1]}; }
};

/// The rows of a frame, in order: those before what it excludes, the current row if only its ties are excluded, and
/// those after. From one row's frame to the next, no end of any span moves back.
using FrameRows = std::array<RowSpan, 3>;

/// Gives the frame of each row in turn, in linear time overall.
class Frames {
 public:
  Frames(const OrderedPartition& partition, const plan::Frame& frame, std::span<const plan::SortKey> order)
      : partition_(partition), frame_(frame), order_(order) {}

  FrameRows next();

 private:
  /// The first row of the frame, or if `is_end` the first one after it. `from` is where that was for the row before.
  size_t locate(const plan::Frame::Edge& edge, bool is_end, size_t from) const;
  size_t locate_value(const plan::Frame::Edge& edge, bool is_end, size_t from) const;

  const OrderedPartition& partition_;
  const plan::Frame& frame_;
  std::span<const plan::SortKey> order_;
  size_t row_ = 0;
  size_t start_ = 0;
  size_t end_ = 0;
};

/// Compares two datums of a column's type.
int compare_datums(const Column& column, const void* a, const void* b);

}  // namespace freshet
