#pragma once

// Calls of the functions that CREATE FUNCTION made, which are inlined.

#include <optional>

#include "parser/ast.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

/// None if no such function has the name. Otherwise the best overload, which may still be a built-in one.
std::optional<Expr> bind_sql_function(ExpressionBinder& binder, const ast::Call& node, const ast::Expr& syntax);

/// Over a row that has the parameters twice: under their names, and as $1, $2 and so on. Errors have their positions in
/// the body's own text.
Expr bind_function_body(Context& context, const SqlFunction& function, const ast::CreateFunction& syntax);

/// Throws unless the body of a new function binds and gives its result's type.
void check_function_body(Context& context, const SqlFunction& function, const ast::CreateFunction& syntax);

/// Whether calls of that name are no plain calls, as those of aggregates are not.
bool is_reserved_function_name(std::string_view name);

}  // namespace freshet::planner
