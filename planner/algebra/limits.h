#pragma once

#include "plan/node.h"

namespace freshet::planner {

/// The optimiser and the executor recurse over plans, and every operator lists its columns.
inline constexpr size_t kMaxPlanDepth = 1000;
inline constexpr size_t kMaxPlanOperators = 10'000;
inline constexpr size_t kMaxPlanColumns = 1'000'000;

/// Throws 54001 beyond the limits above. Does not recurse.
void check_plan_size(const plan::Node& root);

}  // namespace freshet::planner
