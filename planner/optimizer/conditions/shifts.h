#pragma once

// Times that lie a constant interval apart.

#include <optional>

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// A view of a timestamp plus or minus a constant interval. Months, and days outside UTC, vary in length, so it adds
/// from `least` to `most` microseconds.
struct Shift {
  const Expr* time;
  int64_t least = 0;
  int64_t most = 0;

  bool is_exact() const { return least == most; }
};

/// None beyond a thousand years, so that sums of shifts do not overflow.
std::optional<Shift> as_shift(const Expr& expr);

/// `time` plus a number of microseconds.
Expr shifted(Expr time, int64_t micros);

/// How far a bound of a tumbling window lies from the window's start. None for any other expression.
std::optional<int64_t> distance_from_window_start(const Expr& expr);

/// Turns a comparison of `a - b` with a constant interval, for two timestamps, into one of `a` with a shift of `b`.
void separate_times(Expr& term);

}  // namespace freshet::planner
