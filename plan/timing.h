#pragma once

// What a view's plan needs of time, and when it gives its rows.

#include <set>

#include "plan/node.h"

namespace freshet::plan {

/// The ids of the Watermark leaves in all its frontiers.
std::set<RelationId> watched_progress(const Node& root);

/// Whether its operators look at the clock.
bool reads_clock(const Node& root);

/// Whether it keeps a result back until a watermark moves: a window that shows when it closes, or a deadline.
bool waits_for_watermark(const Node& root);

/// Whether it has a node with this kind of operator.
template <class Op>
bool contains(const Node& root) {
  bool found = std::holds_alternative<Op>(root.op);
  for (const Node& input : root.inputs) found = found || contains<Op>(input);
  return found;
}

/// Null if the node has none on that column.
const Frontier* find_frontier(const Node& node, uint32_t column);

}  // namespace freshet::plan
