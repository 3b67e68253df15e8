#pragma once

#include <memory>

#include "executor/operator.h"

namespace freshet {

/// A Windows node of sessions. It keeps the rows of open sessions, and gives them again when their bounds change.
std::unique_ptr<Operator> make_session_rows(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
