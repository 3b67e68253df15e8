#pragma once

#include "plan/node.h"

namespace freshet::plan {

/// Whether a view's state_ttl can free the idle keys of this operator. Its input must be append-only, since a row that
/// has been forgotten could not be taken back.
bool can_forget(const Node& node);

}  // namespace freshet::plan
