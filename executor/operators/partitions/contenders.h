#pragma once

#include <span>

#include "executor/equal_rows.h"
#include "plan/node.h"

namespace freshet {

/// The rows of a batch that can be among the first `limit` of their partitions, in the order in which they came. Each
/// of the others has at least so many rows of the batch strictly before it. No weight is negative.
std::span<const uint32_t> contenders(const Batch& batch, const EqualRows& partitions,
                                     std::span<const plan::SortKey> order, size_t limit, Arena& arena);

}  // namespace freshet
