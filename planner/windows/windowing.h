#pragma once

// The nodes of HOP, CUMULATE and SESSION, and what the optimiser knows of them.

#include <vector>

#include "planner/algebra/nodes.h"

namespace freshet::planner {

Node windows(Node input, plan::Windowing windowing, std::vector<uint32_t> partition = {});
Node window_aggregate(Node input, plan::WindowAggregate op);

/// The columns of a Windows or a WindowAggregate node, from those of its input.
Schema window_schema(const Node& node);

/// The properties of either node, keys too, from those of its input. Sets the frontier and `complete` of its
/// windowing, and in a plain SELECT `final_only`. The accumulators are the caller's to choose.
plan::Properties derive_window_properties(Node& node, Lifetime lifetime);

/// The start and the end of the earliest window that ends after `time`, which never decrease as it grows. Not for
/// sessions.
Expr first_window_start(const plan::Windowing& windowing, Expr time);
Expr first_window_end(const plan::Windowing& windowing, Expr time);

/// The window_time of the window that ends at `end`.
Expr window_time(Expr end);

/// Turns each Aggregate over Windows into a WindowAggregate, under filters and a projection, where that gives the same
/// rows. Reads the properties, and leaves them to be derived again.
void fuse_window_aggregates(Node& root);

}  // namespace freshet::planner
