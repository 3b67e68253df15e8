#pragma once

// What the frontier of one column says of the others in its row.

#include <vector>

#include "planner/optimizer/properties/frontiers.h"

namespace freshet::planner {

/// Bounds for the rows of `node` that are at or above those `known`: these, and then those of the columns that are
/// computed from the same time or joined to it.
Frontiers implied_by(const plan::Node& node, Frontiers known);

/// Bounds for the rows of a join's input `side` that match a row of the other input within `other`. Keys come first.
Frontiers across_join(const plan::Node& join, size_t side, const Frontiers& other);

/// The frontiers of an operator's input, for an operator that changes old rows too, but only within `reach`.
Frontiers frontiers_within(const plan::Node& input, Frontiers reach);

}  // namespace freshet::planner
