#pragma once

#include <string>
#include <vector>

#include "engine/statements/execution.h"

namespace freshet {

/// The lines that ANALYZE adds to a plan.
struct PlanNotes {
  std::vector<std::vector<std::string>> of_nodes;  ///< Parents first, and inputs from left to right.
  std::string summary;
};

/// Reads the meters of a maintained view, and runs nothing.
PlanNotes analyze_view(RelationId view, const Snapshot& snapshot);

/// Runs the query and drops its rows.
PlanNotes analyze_query(const plan::Node& root, Execution& execution);

}  // namespace freshet
