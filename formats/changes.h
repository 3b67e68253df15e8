#pragma once

// Changes to rows, as they come from other systems and as they go to them.

#include <cstdint>
#include <span>
#include <vector>

#include "common/batch.h"

namespace freshet {

enum class RowAction : uint8_t {
  Put,     ///< Adds the row. In a table it takes the place of any row with the same key.
  Remove,  ///< Only the key's columns count. Nothing happens if there is no such row.
  Clear,   ///< Empties the table. No column counts.
};

/// What came from outside, in order. Any column may hold NULLs: the engine checks the constraints.
struct IncomingRows {
  Batch rows;
  std::vector<RowAction> actions;  ///< Empty if all are Put, as they are for a stream.

  /// When each change was made upstream, or kTimeMinusInfinity. Empty if that is not known of any.
  std::vector<int64_t> times;

  /// At `row * columns + column`: a Put does not know this value, and keeps the one that its key has. If the key has no
  /// row, it keeps that of the row which the action before it removed. Empty if all values are known.
  std::vector<bool> unchanged;

  RowAction action(size_t row) const { return actions.empty() ? RowAction::Put : actions[row]; }
};

/// A key whose row changes gives a Before and then at once an After, in one batch. Without a key there are only Insert
/// and Delete. Stored in outboxes: add at the end.
enum class ChangeKind : uint8_t { Insert, Delete, Before, After };

/// What goes to a sink, in order. The batches have no weights: a row that comes twice is there twice.
struct OutgoingRows {
  Batch rows;
  Batch routing;  ///< For each row, the values of `partition_by`.
  std::span<const ChangeKind> kinds;
  std::span<const int64_t> epochs;  ///< Equal for the changes that showed together. Never falls.
  std::span<const int64_t> times;   ///< The clock at that epoch.
};

}  // namespace freshet
