#pragma once

#include "parser/ast_query.h"
#include "planner/binder/scope.h"

namespace freshet::planner {

/// `JOIN t FOR SYSTEM_TIME AS OF time`, whose two sides are bound.
struct AsOfJoin {
  bool outer = false;
  Node left;
  Node right;            ///< The current rows of t.
  RelationPtr relation;  ///< t, unless it is a common table or a view that is not materialized.
  Expr condition;        ///< Over the left columns and then the right ones.
  size_t position = 0;
};

/// Makes a temporal join or a lookup join, as the relation and the time decide. `left_scope` names the left columns.
/// Gives the left columns and then the right ones.
Node bind_as_of_join(Context& context, AsOfJoin join, const Scope& left_scope, const ast::Expr& time);

}  // namespace freshet::planner
