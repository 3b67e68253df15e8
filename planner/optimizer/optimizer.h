#pragma once

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"
#include "planner/optimizer/emit.h"

namespace freshet::planner {

/// Turns a plan as the binder made it into one for the executor. The root keeps its columns, their names and types.
Node optimize(Node root, const Catalog& catalog, Lifetime lifetime, Emit emit = Emit::Changes);

}  // namespace freshet::planner
