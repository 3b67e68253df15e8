#pragma once

// Time windows, in FROM and in GROUP BY.

#include "parser/ast_query.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

/// The visible columns of `input`, then window_start, window_end and window_time.
Node bind_window_table(Context& context, Source input, const ast::WindowTable& syntax, size_t position);

/// The keys that `GROUP BY TUMBLE(...)` stands for. None if `item` is anything else.
std::vector<Expr> bind_group_window(Context& context, ExpressionBinder& binder, const ast::Expr& item);

/// TUMBLE, TUMBLE_START, HOP_END and so on, in lower case.
bool is_group_window_function(std::string_view name);

/// A call of such a function, outside GROUP BY. It equals one of the keys of the same window.
Expr bind_group_window_bound(Context& context, ExpressionBinder& binder, const ast::Expr& syntax);

}  // namespace freshet::planner
