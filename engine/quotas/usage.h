#pragma once

// What counts against the quotas of a role, and what follows when one is reached.

#include <optional>
#include <vector>

#include "common/error.h"
#include "executor/snapshot.h"

namespace freshet {

/// The roles with quotas that a relation counts against, among its owner and its payers.
std::vector<RolePtr> limited_payers(const Relation& relation, const Catalog& catalog);

struct Usage {
  int64_t views = 0;
  int64_t state_bytes = 0;
  std::vector<RelationPtr> stopped;
};

/// `catalog` is the snapshot's or a later one, whose new relations hold nothing yet.
Usage usage_of(RoleId role, const Catalog& catalog, const Snapshot& snapshot);

/// The 53400 of a write that would add `more` bytes to a relation, if a role that pays for it has no room for them.
std::optional<Error> lack_of_room(const Relation& relation, uint64_t more, const Snapshot& snapshot);

/// Refusing a role's writes does not hold back its views of what others write. If those alone hold more than its quota,
/// this is one that is still being built, or else the largest. Otherwise it is null.
RelationPtr view_to_stop(const Role& role, const Catalog& catalog, const Snapshot& snapshot);

/// Throws 53400 if DDL would take a role beyond a quota, or further beyond it, or would build on a stopped view.
void check_quotas(const CatalogChange& change, const Snapshot& snapshot);

}  // namespace freshet
