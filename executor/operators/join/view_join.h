#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

/// An operator with two inputs. What is pushed to the operator itself is the left one.
class BinaryOperator : public Operator {
 public:
  virtual Receiver& right() = 0;
};

/// The operator of a Join node in a view. Its state is the rows of the left input and their match counts, and then the
/// same of the right. A side has counts if its rows can show alone and no search can tell whether they do: the
/// join has a condition or several ranges, or forgets a row before its partners. A side that expires then has its
/// timers. Last come the idle keys, under a state_ttl.
std::unique_ptr<BinaryOperator> make_view_join(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
