#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

/// An operator, and the node whose rows it takes.
struct Unary {
  std::unique_ptr<Operator> op;
  const plan::Node* input = nullptr;
};

/// The operator of a node with one input. It does the work of any filters and projections below that it can fuse.
Unary make_unary(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
