#include "executor/time/clock_filter.h"

namespace freshet {

std::unique_ptr<Operator> make_clock_filter(FlowContext& /*context*/, const plan::Node& /*node*/, Receiver& /*next*/) {
  throw unsupported("this operator", "Use TUMBLE.");
}

}  // namespace freshet
