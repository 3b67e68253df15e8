#pragma once

// What is known of the rows that MATCH_RECOGNIZE gives.

#include "planner/optimizer/properties/frontiers.h"

namespace freshet::planner {

/// The slots as the columns that a pattern's expressions read. They may all be NULL.
Schema slot_schema(const plan::Match& op);

/// Marks the measures that have a value in every row, as the time of a variable that every match has does.
void narrow_measures(const plan::Match& op, const Schema& input, Schema& schema);

/// The frontiers of the result, which wait for the earliest undecided match.
Frontiers match_frontiers(const plan::Match& op, const Schema& input);

}  // namespace freshet::planner
