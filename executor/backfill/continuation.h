#pragma once

#include "executor/backfill/handover.h"

namespace freshet {

/// The handover between two append-only views. The old one's rows stay, with NULL in any new column, and of what the
/// new query gave before the swap only that shows which the old one was still keeping back.
std::unique_ptr<Handover> make_continuation(RelationPtr old, RelationPtr next);

}  // namespace freshet
