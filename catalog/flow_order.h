#pragma once

#include <vector>

#include "catalog/catalog.h"

namespace freshet {

/// All relations, each view and sink after what it scans. Ids do not tell that, since a view that has been replaced may
/// read younger ones.
std::vector<RelationPtr> in_flow_order(const Catalog& catalog);

}  // namespace freshet
