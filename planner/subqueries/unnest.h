#pragma once

#include "planner/binder/context.h"

namespace freshet::planner {

/// Turns a bound plan into one for the optimiser: its subqueries become joins, its calls of set-returning functions
/// become Expand nodes, and the common tables that it reads become part of it.
Node unnest(Context& context, Node root);

/// The first part of that, for a plan that reads no outer value.
Node join_subqueries(Context& context, Node root);

}  // namespace freshet::planner
