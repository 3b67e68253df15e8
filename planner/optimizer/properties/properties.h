#pragma once

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// Works out nullability and plan::Properties from the scans up, and what follows from them for each operator:
/// its accumulators and when its state can go. Starts afresh each time. `forgets` is for a view with a state_ttl.
void derive_properties(Node& root, const Catalog& catalog, Lifetime lifetime, bool forgets);

}  // namespace freshet::planner
