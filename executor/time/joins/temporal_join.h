#pragma once

#include <memory>

#include "executor/operators/join/view_join.h"

namespace freshet {

/// The operator of a TemporalJoin node in a view. Its state is the left rows that are not yet final and the versions.
/// With both frontiers it then has the timers of each. Last come the idle keys, under a state_ttl.
std::unique_ptr<BinaryOperator> make_temporal_join(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
