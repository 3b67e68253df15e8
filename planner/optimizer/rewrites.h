#pragma once

// Rewrites of a whole plan that keep its result. None keeps up the nodes' properties; some read them.

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// Puts the rows of a With in the place of its references, if there is at most one or they are a plain scan. Says
/// whether it replaced any.
bool inline_shared_rows(Node& root);

/// Computes once what the plan has several times and keeps state for. It does keep up the properties, and comes last,
/// since they would not all be derived again through a reference.
void share_repeated_rows(Node& root);

/// Below a Hold until the horizon, has aggregates give each group once, wherever that delays no result and frees all
/// state as before. `derive` brings the properties of the plan up to date, as they are at the start and at the end.
void finalize_below_hold(Node& root, const std::function<void()>& derive);

/// Makes the keys that the binder gave joins part of their conditions, which is all that rewrites look at.
void dissolve_join_keys(Node& root);

/// Moves conditions towards the scans, with what follows from them, and gives joins the cheapest kinds that they allow.
/// Leaves inner joins to be ordered.
void push_down_filters(Node& root);

/// Removes the operators and inputs that can have no rows.
void drop_empty_inputs(Node& root);

/// Joins projections that meet, where that evaluates nothing twice, drops those that do nothing, and joins unions.
void merge_operators(Node& root);

/// Groups by one of window_start, window_end and window_time, and computes the others once a group.
void reduce_window_keys(Node& root);

/// Turns an upper limit on row_number, rank or dense_rank into a TopN.
void find_top_n(Node& root);

/// Chooses the order and the sides of inner joins, and the join that tests each term. Reads keys.
void order_joins(Node& root);

/// Moves the comparisons of a left value with a right one out of conditions, into keys and ranges.
void find_join_keys(Node& root);

/// Reads only that part of a relation which its key or an index finds for a filter. Not for views.
void use_lookups(Node& root, const Catalog& catalog);

/// Removes grouping of rows that are distinct already. Reads keys.
void drop_needless_grouping(Node& root);

/// Drops the columns, calls and joins that the result does not depend on. Reads keys, and clears all properties.
void prune_columns(Node& root, Lifetime lifetime);

}  // namespace freshet::planner
