#pragma once

#include <optional>

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// A join searches each input in the order of one value, and `b.t BETWEEN a.t AND a.t + 5` bounds `a.t` on one side
/// only: its other bound is on `a.t + 5`. Given that `sibling` is at most `limit` if `upper`, or else at least `limit`,
/// this gives a limit of the same kind for `value`, provided that the two differ by constants. It never fails.
std::optional<Expr> carry_limit(const Expr& value, const Expr& sibling, Expr limit, bool upper);

}  // namespace freshet::planner
