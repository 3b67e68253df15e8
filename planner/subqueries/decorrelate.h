#pragma once

// Neumann and Kemper, "Unnesting Arbitrary Queries" (2015): a plan that reads outer values becomes one that computes
// its rows for all of them at once, by pushing a join with their domain down to where nothing reads them.

#include <functional>

#include "planner/binder/context.h"

namespace freshet::planner {

/// The values that a plan is wanted for.
struct Domain {
  size_t width = 0;            ///< Column i is outer value i.
  std::function<Node()> rows;  ///< Called for each use, of which there may be none.

  /// Rows for other values do no harm. Then a column that a filter equates with an outer value can stand for it.
  bool allows_more = false;
};

/// The rows that `plan` gives for each row of the domain, with that row's columns after their own.
Node decorrelate(const Context& context, Node plan, const Domain& domain);

/// The same for an Aggregate with no keys, but with no row for a value whose input is empty.
Node decorrelate_nonempty(const Context& context, Node total, const Domain& domain);

/// The result of `call`, given that `column` holds it or is NULL for want of input.
Expr or_result_of_no_rows(Expr column, const plan::AggregateCall& call);

}  // namespace freshet::planner
