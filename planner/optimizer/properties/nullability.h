#pragma once

#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// Works out which of a node's expressions and columns may be NULL, from the columns of its inputs.
void derive_nullability(Node& node);

}  // namespace freshet::planner
