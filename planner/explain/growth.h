#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace freshet::planner {

/// A NOTICE about an operator, with what would bound its state.
struct Growth {
  std::string message;
  std::string hint;
};

/// One for each kind of operator in a view whose state can grow for as long as a stream does. State that only mirrors
/// tables is no cause. `forgets` is for a view with a state_ttl.
std::vector<Growth> unbounded_state(const plan::Node& query, const Catalog& catalog, bool forgets);

}  // namespace freshet::planner
