#pragma once

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// Computes what depends on constants alone. A failure is thrown, as PostgreSQL's planner does, unless a CASE,
/// COALESCE, AND or OR might keep the call from being reached: then the call stays.
void fold_constants(Expr& expr);

/// The same for an expression that a rewrite has made: every call that fails stays.
void fold_quietly(Expr& expr);

/// Settles IS NULL and COALESCE of what cannot be NULL, and folds quietly. The nullability must be freshly derived.
void fold_null_tests(Expr& expr);

/// Puts the value of a Let in the places that name it. The value must name no enclosing Let.
void inline_let(Expr& let);

}  // namespace freshet::planner
