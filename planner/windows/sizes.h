#pragma once

#include <span>

#include "parser/ast_query.h"
#include "planner/expressions/coercion.h"

namespace freshet::planner {

using WindowKind = ast::WindowTable::Kind;

/// TUMBLE, HOP and so on.
std::string_view name_of(WindowKind kind);

/// Checks the time of a window and binds the intervals after it. TUMBLE is a hop by its own size, and the step of a
/// session is its gap. The result's `time` is the caller's to set.
plan::Windowing bind_windowing(Context& context, WindowKind kind, const Typed& time,
                               std::span<const ast::Expr> intervals, size_t position);

}  // namespace freshet::planner
