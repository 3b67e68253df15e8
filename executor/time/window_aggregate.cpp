#include "executor/time/window_aggregate.h"

namespace freshet {

std::unique_ptr<Operator> make_window_aggregate(FlowContext& /*context*/, const plan::Node& /*node*/,
                                                Receiver& /*next*/) {
  throw unsupported("this operator", "Use TUMBLE.");
}

}  // namespace freshet
