#pragma once

// From a = b and a < 5 follows b < 5, which keeps rows out of a join.

#include <vector>

#include "planner/optimizer/joins/graph.h"

namespace freshet::planner {

/// Adds to the graph's terms what follows from its equalities, for restrictions in its terms and within its inputs.
void spread_restrictions(JoinGraph& graph);

/// The restrictions of right columns that follow from a join's `terms` and from the filters within its left input.
/// They are over the join's columns.
std::vector<Expr> restrictions_for_right(const Node& left, const std::vector<Expr>& terms);

}  // namespace freshet::planner
