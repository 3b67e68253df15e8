#pragma once

#include <utility>
#include <vector>

#include "planner/binder/context.h"
#include "planner/subqueries/peel.h"

namespace freshet::planner {

/// One use of a subquery. Its expressions are over the outer rows, and have no subquery in them.
struct Use {
  Node rows;
  std::vector<Expr> arguments;
  Expr guard = boolean(true);  ///< True for the rows that need the result. For others it may be anything.
};

/// A subquery as the right side of a join. Its own columns come first.
struct Partner {
  Node rows;
  std::vector<plan::Join::Key> keys;
  std::vector<Expr> conditions;  ///< Over `rows` and the subquery's outer values.
};

/// The input of an operator that has subqueries, as they are joined to it one by one. Each join may add columns.
class OuterRows {
 public:
  OuterRows(Context& context, Node rows) : context_(context), rows_(std::move(rows)) {}

  const Schema& schema() const { return rows_.schema; }
  void keep_if(Expr condition) { rows_ = filter(std::move(rows_), std::move(condition)); }

  /// Joins a scalar subquery, and gives its columns. They may have further subqueries in them.
  std::vector<Expr> join_scalar(Use use);

  /// Joins the right side of a lateral join, and gives its columns likewise.
  std::vector<Expr> join_lateral(plan::Join::Kind kind, Use use);

  /// Takes the plan out of `use`.
  Partner partner_of(Use& use, Duplicates duplicates);

  void join_with(plan::Join::Kind kind, Partner partner, const Use& use);

  /// A reference that can be copied, to rows that are computed once.
  Node share(Node rows);

  /// Evaluates `columns` over the rows.
  Node finish(std::vector<Expr> columns) &&;

 private:
  /// Evaluates `rows` for all values that `use` has. `by` is one of the functions of decorrelate.h.
  Partner decorrelated(Node rows, const Use& use, const auto& by);

  std::vector<Expr> join_total(Node total, const Use& use);
  std::vector<Expr> join_row_by_row(Use use);

  /// The position of a column that holds `value`, which is added if need be.
  uint32_t column_for(Expr value);

  Context& context_;
  Node rows_;
  std::vector<std::pair<uint32_t, Node>> shared_;  // Each may refer to those before it.
};

}  // namespace freshet::planner
