#pragma once

// The rewrites and checks of a whole plan that arrival, event time and the clock need.

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// Brings the arrival of streams' rows to the operators where order matters. If it reaches the result of a view,
/// adds it as a last column and says so.
bool thread_arrival(Node& root, const Catalog& catalog, Lifetime lifetime);

/// Adds the key by which, of two rows with equal times, the later arrival counts as the later row.
void break_ties(std::vector<plan::SortKey>& order, uint32_t arrival);

/// In a view, turns the comparisons with now() in filters into ClockFilters. Throws 0A000 if now() is anywhere else.
/// Reads frontiers.
void use_clock_filters(Node& root);

/// Gives each ordered Match of the view with this id its progress id.
void number_matches(Node& root, RelationId view);

/// COALESCE of two times of which one is always there. A last argument that is never reached makes that plain.
Expr either_time(Expr left, Expr right);

/// Marks a COALESCE of both sides' times over a full join as never NULL. Reads nullability.
void complete_full_join_times(Node& root);

/// Throws if an operator of a view cannot be kept up to date over the input that it has. Reads properties.
void check_maintainable(const Node& root);

}  // namespace freshet::planner
