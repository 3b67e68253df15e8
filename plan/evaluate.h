#pragma once

#include <functional>
#include <span>
#include <vector>

#include "plan/expr.h"

namespace freshet::plan {

/// What an expression may read besides its row.
struct Environment {
  std::span<const Value> parameters;
  int64_t now = 0;
  std::function<int64_t(RelationId)> watermark;
};

/// The value of an expression that reads no column: a constant, an item of VALUES, a LIMIT or a frontier. It calls the
/// same functions as kernels do. Throws.
Value evaluate(const Expr& expr, const Environment& environment = {});

/// Each value in an array once, with no NULL. A NULL array has none.
std::vector<Value> distinct_elements(const Value& array);

}  // namespace freshet::plan
