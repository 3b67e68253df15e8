#pragma once

#include "engine/commit/coordinator.h"
#include "engine/connectors/link_thread.h"
#include "engine/quotas/throttle.h"

namespace freshet {

/// The work of a source that these streams or tables share: it polls, and commits rows together with positions.
LinkThread::Work feed_work(Coordinator& coordinator, codegen::Compiler& compiler, RowFiles& files, Throttle& throttle,
                           StatusBoard& board, std::vector<RelationPtr> relations);

}  // namespace freshet
