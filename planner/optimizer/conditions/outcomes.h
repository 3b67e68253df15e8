#pragma once

// What a condition says of NULLs and of flags, found without running it.

#include <functional>
#include <vector>

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// A set of what an expression may give. A value of another type than boolean counts as both true and false.
using Outcomes = unsigned;
inline constexpr Outcomes kTrue = 1;
inline constexpr Outcomes kFalse = 2;
inline constexpr Outcomes kNull = 4;
inline constexpr Outcomes kAnything = kTrue | kFalse | kNull;

/// False only if `condition` is never true while each column has one of the outcomes `assumed` of it.
bool may_be_true(const Expr& condition, const std::function<Outcomes(uint32_t column)>& assumed);

/// Whether `condition` is never true where the columns from `first` on and before `end` are all NULL.
bool rejects_nulls(const Expr& condition, size_t first, size_t end);

/// Columns that are not NULL where `condition` is true. Some may be listed twice.
std::vector<const Expr*> non_null_columns(const Expr& condition);

}  // namespace freshet::planner
