#pragma once

#include "plan/expr.h"

namespace freshet::plan {

/// Whether any call in it can.
inline bool can_fail(const Expr& expr) {
  bool found = false;
  walk(expr, [&](const Expr& part) { found |= part.kind == Expr::Kind::Call && part.function->can_fail; });
  return found;
}

}  // namespace freshet::plan
