#pragma once

#include "parser/ast_query.h"
#include "planner/binder/scope.h"

namespace freshet::planner {

/// Joins two bound items of FROM. The outer values of `right` are `arguments`, over the left row, if there are any.
/// `as_of` is the time in the FOR SYSTEM_TIME AS OF of `right`, if it has one.
Source bind_join(Context& context, const ast::Join& syntax, Source left, Source right, std::vector<Expr> arguments,
                 size_t position, const ast::Expr* as_of);

}  // namespace freshet::planner
