#pragma once

#include "planner/binder/context.h"

namespace freshet::planner {

/// Puts Expand nodes under each Project that calls set-returning functions. Calls that are nested equally deep run in
/// step. Also turns each row of VALUES that has a subquery or an outer value in it into a Project.
void expand_set_calls(const Context& context, Node& root);

}  // namespace freshet::planner
