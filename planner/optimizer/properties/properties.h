#pragma once

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// Works out nullability and plan::Properties from the scans up, and what follows from them for each Aggregate: its
/// accumulators and when its groups close. Starts afresh each time.
void derive_properties(Node& root, const Catalog& catalog, Lifetime lifetime);

}  // namespace freshet::planner
