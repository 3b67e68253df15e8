#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

/// In a view, an input row that would give more rows than this fails, since no one can cancel an epoch.
inline constexpr int64_t kMaxExpansionInView = 1'000'000;

std::unique_ptr<Operator> make_expand(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
