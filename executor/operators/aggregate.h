#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

/// Whether the aggregate of `node` can take the filters and projections before it into its own kernel.
bool fuses_input(const plan::Node& node);

/// The operator of an Aggregate node, which first takes rows of `input` through `stages`.
std::unique_ptr<Operator> make_aggregate(FlowContext& context, const plan::Node& node, const Schema& input,
                                         std::vector<codegen::Stage> stages, Receiver& next);

}  // namespace freshet
