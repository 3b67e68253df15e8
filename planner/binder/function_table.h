#pragma once

#include "parser/ast_query.h"
#include "planner/binder/scope.h"

namespace freshet::planner {

/// The rows of a function in FROM. `name` is the item's, which a sole column with no name of its own takes.
Node bind_function_table(Context& context, const ast::FunctionTable& syntax, const std::string& name);

}  // namespace freshet::planner
