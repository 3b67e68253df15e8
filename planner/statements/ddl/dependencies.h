#pragma once

// What relations and functions need of one another, and what dropping one takes along.

#include <set>
#include <span>
#include <string>
#include <vector>

#include "planner/binder/context.h"
#include "planner/statements/ddl/change_catalog.h"

namespace freshet::planner {

struct Dependency {
  RelationId dependent = 0;
  std::string needed;  ///< As describe() gives it.
};

/// Adds a name to a list with commas.
void mention(std::string& names, std::string_view name);

/// A line for each object, as the detail of an error. The rest of a long list is only counted.
std::string list_objects(std::span<const std::string> lines);

/// Such as "view totals" or "function twice(integer)". One that the role may not see is not named.
std::string describe(const Context& context, RelationId id);

/// Adds all that needs one of `objects`, however indirectly, and gives those but for side outputs.
std::vector<Dependency> add_dependents(const Context& context, std::set<RelationId>& objects);

/// Drops `objects` and `schemas`, and with `cascade` all that needs them. Without it, that is an error.
planned::ChangeCatalog plan_drop(Context& context, std::string tag, std::set<RelationId> objects,
                                 const std::set<std::string>& schemas, bool cascade);

}  // namespace freshet::planner
