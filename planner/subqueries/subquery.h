#pragma once

// A subquery is bound like a function of the values that it reads from the queries around it. In an expression it is
// an Expr::Kind::Subquery, whose `index` finds its entry in the Context and whose `arguments` are those values. In its
// plan, Expr::Kind::Outer `index` is that argument. A value from further out is an argument of each subquery between.

#include <string>

#include "planner/algebra/nodes.h"

namespace freshet::planner {

struct Context;

struct Subquery {
  enum class Kind : uint8_t {
    Scalar,   ///< A column of the only row. The expression's `value` says which.
    Exists,   ///< Whether there is a row.
    Any,      ///< Whether `test` holds for a row. Its left side is the last arguments, one for each column.
    Lateral,  ///< The whole condition of a Join, whose right input only stands in for `rows`.
    SetCall,  ///< No query, but a call of `function` in a Project. `value` says which column.
  };

  Kind kind = Kind::Scalar;
  Node rows;
  std::string comparison;  ///< The operator of `test`.
  Expr test;
  const SetFunction* function = nullptr;
  bool fails_readily = false;  ///< It must not be evaluated for more values than it is asked for.
};

/// Enters `subquery` in the context, and gives the expression that stands for it.
Expr add_subquery(Context& context, Subquery subquery, std::vector<Expr> arguments, Type type);

/// An inner or left join whose right side has `arguments` over the left row. `condition` is over both rows.
Node lateral_join(Context& context, plan::Join::Kind kind, Node left, Node right, std::vector<Expr> arguments,
                  Expr condition);

/// A reference to argument `index`, which is `value`.
Expr outer_value(size_t index, const Expr& value);

/// The reference to `value` among `arguments`, to which it is added unless it is there.
Expr capture(std::vector<Expr>& arguments, Expr value);

bool has_kind(const Expr& expr, Expr::Kind kind);
bool is_correlated(Node& rows);
bool is_subquery(const Context& context, const Expr& expr, Subquery::Kind kind);

/// Whether it can fail on ordinary data, as division and casts do. Overflow does not count.
bool fails_readily(const Context& context, const Expr& expr);
bool plan_fails_readily(const Context& context, Node& rows);

/// Whether a plan gives exactly one row, or at most one, as far as its shape shows.
bool has_one_row(const Node& rows);
bool has_at_most_one_row(const Node& rows);

/// Puts `columns[i]` in the place of each column i, and `arguments[i]` in that of each outer value i.
Expr instantiate(Expr expr, std::span<const Expr> columns, std::span<const Expr> arguments);

/// Calls `visit` on the root of each expression in a plan.
void for_each_expression_below(Node& root, const auto& visit) {
  bottom_up(root, [&](Node& node) { for_each_expression(node, visit); });
}

/// Puts `replacement(value)` in the place of each outer value in a plan.
void replace_outer_values(Node& root, const auto& replacement) {
  for_each_expression_below(root, [&](Expr& expr) {
    plan::walk(expr, [&](Expr& part) {
      if (part.kind == Expr::Kind::Outer) part = replacement(part);
    });
  });
}

}  // namespace freshet::planner
