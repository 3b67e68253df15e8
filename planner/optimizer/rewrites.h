#pragma once

// Rewrites of a whole plan that keep its result. None reads or keeps up the nodes' properties.

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// Moves conditions towards the scans, and joins filters that meet.
void push_down_filters(Node& root);

/// Joins projections that meet, where that evaluates nothing twice, and drops those that do nothing.
void merge_projections(Node& root);

/// Groups by one of window_start, window_end and window_time, and computes the others once a group.
void reduce_window_keys(Node& root);

/// Drops the columns and aggregates that the result does not depend on.
void prune_columns(Node& root);

/// Turns equalities that fix a relation's whole key into a lookup. Not for views.
void use_key_lookups(Node& root, const Catalog& catalog);

}  // namespace freshet::planner
