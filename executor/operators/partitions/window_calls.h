#pragma once

#include <map>
#include <vector>

#include "executor/operators/partitions/frames.h"
#include "executor/operators/partitions/prefix.h"

namespace freshet {

/// What stands for rows that an OrderedPartition leaves out.
struct Omitted {
  const Prefix& prefix;   ///< Of the rows before its first.
  std::string_view fold;  ///< The call's, over omitted rows that lie in every frame that matters.
  size_t place = 0;       ///< The row that those come before.
  int64_t rows = 0;       ///< How many they are, if the frame slides.
};

/// The results of one of a Window node's calls for each row of a partition.
struct CallResults {
  Column values;
  std::map<size_t, Error> failures;  ///< By row. Such a row has no value.
};

/// Takes time linear in the partition, except that a collector reads each frame that differs from the one before.
CallResults evaluate_call(const plan::Window& window, size_t call, const Field& result,
                          const OrderedPartition& partition, const Omitted& omitted, Arena& arena);

/// Which of the `count` input columns the calls read.
std::vector<bool> columns_read(const plan::Window& window, size_t count);

}  // namespace freshet
