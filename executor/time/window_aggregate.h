#pragma once

#include <memory>
#include <vector>

#include "executor/operator.h"

namespace freshet {

/// Rows of `input` go through `stages` to become those of the node's input, in the kernel that groups them.
std::unique_ptr<Operator> make_window_aggregate(FlowContext& context, const plan::Node& node, const Schema& input,
                                                std::vector<codegen::Stage> stages, Receiver& next);

}  // namespace freshet
