#pragma once

#include <memory>

#include "executor/operators/join/view_join.h"

namespace freshet {

/// The operator of a LookupJoin node. Its state is the rows of the right input.
std::unique_ptr<BinaryOperator> make_lookup_join(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
