#pragma once

// A Windowing as the arithmetic of windows takes it. For sessions the grid is of windows one gap long.

#include <string_view>

#include "functions/time/window_grid.h"
#include "plan/time_nodes.h"

namespace freshet::plan {

/// Throws if the time zone no longer exists.
functions::WindowGrid grid_of(const Windowing& windowing);

/// A call of $first_window_start, $first_window_end or $window_slice.
Expr call_on_grid(std::string_view name, const Windowing& windowing, Expr time);

}  // namespace freshet::plan
