#pragma once

// CREATE OR REPLACE VIEW of a view that exists. The statement adds the new query as a view of its own, which nothing
// can read. Once that has been built, swap.h gives the change that puts it in the place of the old.

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// Null if the name is free. Throws unless the role may replace what has it.
RelationPtr view_to_replace(const Context& context, const ast::CreateView& syntax);

/// As new_relation(), with a name that is made from that of `old`.
Relation new_replacement(const Context& context, const Relation& old, RelationKind kind);

/// Throws if `next`, which has been defined, could not take the place of `old`. A view with materialized = false has
/// nothing to build, and does so at once.
CatalogChange plan_replacement(Context& context, const Relation& old, Relation next);

}  // namespace freshet::planner
