#pragma once

#include "parser/ast_query.h"
#include "planner/binder/scope.h"

namespace freshet::planner {

/// With no items: one row with no columns.
Source bind_from(Context& context, std::span<const ast::FromItem> items);

/// The cross join of `first`, whose columns and ranges stay in front, with the items.
Source bind_from(Context& context, Source first, std::span<const ast::FromItem> items);

/// A scan of `relation`, whose columns `name` qualifies.
Source relation_source(const RelationPtr& relation, std::string name);

/// Keeps the rows for which `condition`, if there is one, is true.
void bind_where(Context& context, Source& source, const ast::ExprPtr& condition);

}  // namespace freshet::planner
