#pragma once

#include "executor/operator.h"

namespace freshet {

/// Pushes the rows of a Values node. Those that fail are left out and reported.
void push_values(const FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
