#pragma once

// CURRENT_USER and its kin. A plan is made for one set of SessionFacts, so they are constants in it.

#include <optional>
#include <string_view>

#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

/// None if the call is not one of them.
std::optional<Expr> bind_session_value(ExpressionBinder& binder, std::string_view name, const ast::Expr& syntax);

}  // namespace freshet::planner
