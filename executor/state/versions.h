#pragma once

#include "executor/snapshot.h"

namespace freshet {

/// Rows of a versioned table as its stream of versions stores them.
Batch as_versions(Batch rows, bool ended, Arena& arena);

/// What a reader that starts now gets of a stream: its retained rows, oldest first. If it has a table's versions and
/// some have expired, the latest version of each key comes first, with an arrival below zero.
std::vector<Piece> pieces_from_start(const Snapshot& snapshot, const Relation& stream);

}  // namespace freshet
