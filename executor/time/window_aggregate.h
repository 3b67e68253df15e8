#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

std::unique_ptr<Operator> make_window_aggregate(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
