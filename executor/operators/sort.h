#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

/// The operator of a Sort node, for one worker and one step. Throws if LIMIT or OFFSET is negative.
std::unique_ptr<Operator> make_sort(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
