#pragma once

#include "planner/algebra/nodes.h"
#include "planner/optimizer/conditions/demand.h"

namespace freshet::planner {

/// If `node` is a join, gives it a cheaper kind where `demand` would drop the rows by which the two differ: a full join
/// becomes a left or inner one, a left join an inner or anti join, and a mark join a semi or anti join. The node keeps
/// its columns, perhaps by a projection on top. The terms may be restated.
void narrow_join(Node& node, Demand& demand);

}  // namespace freshet::planner
