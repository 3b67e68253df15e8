#pragma once

#include <memory>
#include <vector>

#include "engine/client.h"
#include "planner/statement.h"

namespace freshet {

/// Null stands for a statement that returns no rows.
using ResultColumnsPtr = std::shared_ptr<const ResultColumns>;

/// A planned statement, with all that each of its runs would otherwise have to work out again.
struct Plan {
  Plan(planned::Statement planned, const Catalog& catalog);

  planned::Statement statement;
  uint64_t catalog_version;

  /// Of its result, or of the cursor that it declares. Those of FETCH and EXECUTE depend on the session.
  ResultColumnsPtr columns;

  std::vector<RelationPtr> views;  ///< That it reads, directly or through others.
  bool reads_clock_filter = false;

  template <class... Actions>
  bool is() const {
    return (std::holds_alternative<Actions>(statement.action) || ...);
  }

  /// Null if it is of another kind.
  template <class Action>
  const Action* as() const {
    return std::get_if<Action>(&statement.action);
  }
};

using PlanPtr = std::shared_ptr<const Plan>;

/// Whether a client that was told of the one can read rows of the other.
bool same_result(const ResultColumnsPtr& a, const ResultColumnsPtr& b);

/// The error for a prepared statement whose result is no longer what its client was told.
Error result_has_changed();

}  // namespace freshet
