#pragma once

#include <optional>

#include "catalog/catalog.h"
#include "planner/algebra/nodes.h"
#include "planner/optimizer/emit.h"

namespace freshet::planner {

/// Turns a plan as the binder made it into one for the executor. The root keeps its columns, their names and types.
Node optimize(Node root, const Catalog& catalog);

struct ViewOptions {
  Emit emit = Emit::Changes;
  bool forgets = false;          ///< The view has a state_ttl.
  std::optional<RelationId> id;  ///< The view's, unless it gets the catalog's next.
};

struct ViewPlan {
  Node rows;
  std::optional<uint32_t> arrival;  ///< One more column, after all others, that append-only rows may have.
};

/// The same for a view.
ViewPlan optimize_view(Node root, const Catalog& catalog, ViewOptions options);

}  // namespace freshet::planner
