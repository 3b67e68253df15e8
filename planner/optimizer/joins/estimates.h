#pragma once

// There are no statistics. These guesses, from keys and the shapes of conditions, only have to rank join orders.

#include <span>

#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// What every relation is taken to hold.
inline constexpr double kAssumedRows = 1000;

/// The share of rows that pass a condition. An equality of columns of two inputs is for the caller to judge.
double selectivity(const Expr& condition);

/// The rows that `node` gives, from those of its inputs. Reads the node's keys. Not for an inner join.
double estimate_rows(const Node& node, std::span<const double> inputs);

}  // namespace freshet::planner
