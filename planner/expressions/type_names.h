#pragma once

#include "common/value.h"
#include "parser/ast_expr.h"

namespace freshet::planner {

/// Checks the name and its modifiers.
Type bind_type(const ast::TypeName& name);

/// The value of `INTERVAL 'text' fields`.
Value read_interval(std::string_view text, ast::IntervalFields fields);

}  // namespace freshet::planner
