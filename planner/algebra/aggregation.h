#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/algebra/nodes.h"

namespace freshet::planner {

/// A call of an aggregate as SQL has it.
struct AggregateRequest {
  std::string name;  ///< "min", "max" or that of an accumulator.
  Expr argument;     ///< Of the overload's type. TRUE for count(*).
  Type result;
  bool distinct = false;

  bool operator==(const AggregateRequest&) const = default;
};

/// Whether the aggregate can be put together from its results over parts of a group.
bool is_decomposable(const AggregateRequest& request);

/// Gives a row for each group: the aggregates, and then the keys. All DISTINCT requests must have one argument, and if
/// there are any the others must be decomposable.
Node group_rows(Node input, std::vector<Expr> keys, std::span<const AggregateRequest> requests);

}  // namespace freshet::planner
