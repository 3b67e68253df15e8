#pragma once

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// Gives a new stream or table its columns, their rules and its constraints.
void define_columns(Context& context, const ast::CreateRelation& syntax, Relation& relation);

}  // namespace freshet::planner
