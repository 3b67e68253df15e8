#include "executor/time/windows.h"

namespace freshet {

std::unique_ptr<Operator> make_windows(FlowContext& /*context*/, const plan::Node& /*node*/, Receiver& /*next*/) {
  throw unsupported("this operator", "Use TUMBLE.");
}

}  // namespace freshet
