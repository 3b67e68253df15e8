#pragma once

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// Gives a view that has its options its plan, columns and key.
void define_maintained(Context& context, const ast::CreateView& syntax, Relation& view);

}  // namespace freshet::planner
