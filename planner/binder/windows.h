#pragma once

// Time windows, in FROM and in GROUP BY.

#include "parser/ast_query.h"
#include "planner/algebra/aggregation.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

/// The visible columns of `input`, then window_start, window_end and window_time.
Node bind_window_table(Context& context, Source input, const ast::WindowTable& syntax, size_t position);

/// The keys that `GROUP BY TUMBLE(...)` stands for. None if `item` is anything else.
std::vector<Expr> bind_group_window(Context& context, ExpressionBinder& binder, const ast::Expr& item);

/// TUMBLE, TUMBLE_START, HOP_END and so on, in lower case.
bool is_group_window_function(std::string_view name);

/// A call of such a function, outside GROUP BY. It is made of the keys of the same window.
Expr bind_group_window_bound(Context& context, ExpressionBinder& binder, const ast::Expr& syntax);

/// If `keys` have a HOP or SESSION, gives the rows of `input` in its windows, and restates the keys and the aggregates
/// over those. The other keys are the partition of sessions.
Node apply_group_window(Node input, std::span<GroupKey> keys, std::span<AggregateRequest> aggregates);

/// Throws 42803 if `expr` still has a bound of a HOP or SESSION, which no GROUP BY has then given a value.
void refuse_ungrouped_window(const Expr& expr, std::optional<size_t> position);

}  // namespace freshet::planner
