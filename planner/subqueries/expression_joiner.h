#pragma once

#include <vector>

#include "planner/subqueries/outer_rows.h"

namespace freshet::planner {

/// Takes the subqueries out of the expressions of one operator, by joining them to its input.
class ExpressionJoiner {
 public:
  ExpressionJoiner(Context& context, OuterRows& outer) : context_(context), outer_(outer) {}

  /// Restates `expr` over the columns that the joins add.
  void restate(Expr& expr);

  /// Keeps the rows for which `condition` is true.
  void keep_if(Expr condition);

  /// `expr` must be a subquery whose arguments have none in them.
  Use use_of(const Expr& expr);

 private:
  /// The way from the root of an expression to the part at hand.
  struct Step {
    const Expr* parent;
    size_t argument;
  };

  struct Joined {
    uint32_t subquery;
    std::vector<Expr> arguments;
    Expr guard;
    std::vector<Expr> columns;
  };

  Expr join_subquery(const Expr& expr);
  std::vector<Expr> arguments_of(const Expr& expr) const;

  /// The condition under which the part at hand, `expr`, is evaluated. TRUE if it does no harm to evaluate it always.
  Expr guard_of(const Expr& expr) const;

  /// A copy of an expression from `depth` steps down, with the values of the Lets above it in place of their names.
  Expr without_locals(Expr expr, size_t depth, uint32_t own_lets = 0) const;

  Context& context_;
  OuterRows& outer_;
  std::vector<Step> path_;
  std::vector<Joined> joined_;
};

}  // namespace freshet::planner
