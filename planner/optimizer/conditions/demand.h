#pragma once

#include <vector>

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// What the operators above a node ask of its rows.
struct Demand {
  /// Must be tested, and those that need a guard in this order.
  std::vector<Expr> terms;
  /// Rows with a NULL in one of these columns come to nothing, so an outer join need not make them.
  std::vector<uint32_t> non_null;
};

}  // namespace freshet::planner
