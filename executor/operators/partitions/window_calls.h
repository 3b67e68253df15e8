#pragma once

#include <map>
#include <vector>

#include "executor/operators/partitions/frames.h"
#include "executor/operators/partitions/prefix.h"

namespace freshet {

/// The results of a Window node's calls for each row of a partition.
struct WindowResults {
  Batch values;
  std::map<size_t, Error> failures;  ///< By row. Such a row has no values.
};

/// `schema` has a column for each call. Takes time linear in the partition, except that a collector reads each frame
/// that differs from the one before. `prefix` stands for rows before those of `partition`.
WindowResults evaluate_window(const plan::Window& window, const Schema& schema, const OrderedPartition& partition,
                              const Prefix& prefix, Arena& arena);

/// Which of the `count` input columns that reads.
std::vector<bool> columns_read(const plan::Window& window, size_t count);

}  // namespace freshet
