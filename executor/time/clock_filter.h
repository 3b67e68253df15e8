#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

std::unique_ptr<Operator> make_clock_filter(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
