#pragma once

#include "engine/commit/live_state.h"

namespace freshet {

/// Settles all that depends on a commit's place in the order: processing times, the times at which keys end, late rows
/// and watermarks. Adds notices for the writer. Throws if the commit is to fail.
///
/// A versioned table changes through its versions alone. A write to the table itself has the rows that the transaction
/// updated or deleted, which must still be there.
CommitRecord decide_commit(const LiveState& state, RowFiles& files, CommitRecord proposal,
                           std::vector<Notice>& notices);

}  // namespace freshet
