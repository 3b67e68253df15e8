#pragma once

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// Computes what depends on constants alone. A failure is thrown, as PostgreSQL's planner does, unless a CASE,
/// COALESCE, AND or OR might keep the call from being reached: then the call stays.
void fold_constants(Expr& expr);

}  // namespace freshet::planner
