#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

/// Gives the listed columns, under the types of `output`. It copies nothing.
std::unique_ptr<Operator> make_rearrange(std::vector<uint32_t> columns, const Schema& output, Receiver& next);

/// Runs filters and projections, as one kernel. If they only rearrange columns, it needs none and copies nothing.
std::unique_ptr<Operator> make_transform(FlowContext& context, const Schema& input, std::vector<codegen::Stage> stages,
                                         const Schema& output, Receiver& next);

}  // namespace freshet
