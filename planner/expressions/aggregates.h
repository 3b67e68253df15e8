#pragma once

#include <string_view>
#include <vector>

#include "planner/algebra/aggregation.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

/// The names of the clauses that the arguments of these calls are bound in.
inline constexpr std::string_view kInAggregate = "an aggregate";
inline constexpr std::string_view kInWindowCall = "a window function";

/// Percentiles and mode, which are written with WITHIN GROUP.
bool is_ordered_set_aggregate(std::string_view name);

/// A call of an aggregate, plain or with OVER. `binder` takes its arguments.
AggregateRequest bind_aggregate_call(ExpressionBinder& binder, const ast::Call& node, const ast::Expr& syntax);

}  // namespace freshet::planner
