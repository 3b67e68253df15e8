#pragma once

#include "planner/subqueries/outer_rows.h"

namespace freshet::planner {

/// Joins an EXISTS or an ANY to the outer rows. A Semi join keeps the rows for which it is true and an Anti join those
/// for which it is false; both give TRUE. A Mark join gives its value.
Expr join_quantifier(OuterRows& outer, plan::Join::Kind kind, const Subquery& subquery, Use use);

}  // namespace freshet::planner
