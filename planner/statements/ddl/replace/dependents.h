#pragma once

// The plan of a view or sink counts on what is known of its inputs: that they are append-only, their keys, their
// frontiers, and which columns are never NULL. Whether one counts on something that a replacement takes away is found
// by planning it again without that, and comparing the operators.

#include <set>

#include "planner/binder/context.h"
#include "planner/statements/ddl/replace/swap.h"

namespace freshet::planner {

/// The part of a swap that concerns `dependents`: what each may still say of its own rows. Throws 2BP01 if one cannot
/// go on.
Swap fit_dependents(const Context& context, const Relation& old, const Relation& next,
                    const std::set<RelationId>& dependents);

}  // namespace freshet::planner
