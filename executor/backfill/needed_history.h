#pragma once

// Which past rows bear on a view that is about to be built. One that continues an append-only view needs only those
// that its operators would still hold.

#include <set>

#include "executor/snapshot.h"

namespace freshet {

/// The scans of its plan that are to be given the rows that their relations have.
std::set<const plan::Scan*> scans_of_history(const Relation& view, const Catalog& catalog);

/// Those of which rows that bear on it may have expired.
std::vector<RelationPtr> inputs_lacking_history(const Relation& view, const Snapshot& snapshot);

/// Throws 55000 if there is one.
void require_history(const Relation& view, const Snapshot& snapshot);

}  // namespace freshet
