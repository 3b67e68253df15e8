#pragma once

#include <span>
#include <vector>

#include "storage/ordered_table.h"

namespace freshet {

/// The entries of all the lists in the order of their keys, with those of one key summed and none of weight 0.
/// Throws 22003 if a sum overflows.
std::vector<OrderedTable::Entry> sort_and_sum(std::span<const std::span<const OrderedTable::Entry>> lists);

}  // namespace freshet
