#pragma once

#include "engine/portals/row_stream.h"
#include "engine/statements/invocation.h"
#include "planner/subscribe.h"

namespace freshet {

/// The rows of SUBSCRIBE, from the latest commit on, whatever moment the transaction reads. They have no end.
std::unique_ptr<RowStream> open_subscription(const Invocation& invocation, const planned::Subscribe& subscribe);

}  // namespace freshet
