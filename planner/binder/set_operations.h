#pragma once

#include "planner/binder/query.h"

namespace freshet::planner {

/// One side of UNION, INTERSECT or EXCEPT.
struct Operand {
  Node rows;
  std::vector<size_t> positions;           ///< Where each column is written.
  std::vector<const ast::Expr*> literals;  ///< For a column that is a literal or $n of unknown type, that.
};

Operand bind_operand(Context& context, const ast::Query& query);

/// Converts the columns of both sides to their common types.
void match_columns(Context& context, Operand& left, Operand& right, std::string_view construct);

Operand combine(Context& context, const ast::SetOperation& operation, Operand left, Operand right);

/// Binds the ORDER BY, LIMIT and OFFSET of `query`, whose body gave `result`.
BoundQuery order_result(Context& context, Operand result, const ast::Query& query);

}  // namespace freshet::planner
