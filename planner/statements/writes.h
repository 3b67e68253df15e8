#pragma once

// What INSERT, UPDATE, DELETE and COPY FROM have in common.

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

enum class Write : uint8_t { Insert, Copy, Update, Delete };

/// The relation, if it takes that kind of write.
RelationPtr write_target(const Context& context, const ast::QualifiedName& name, Write write);

/// A column's DEFAULT, or else NULL.
Expr default_of(const Relation& target, uint32_t column);

/// Every visible column of `target`, over rows whose columns are its `given` ones. The rest get their defaults.
std::vector<Expr> with_defaults(const Relation& target, const Schema& rows, std::span<const uint32_t> given);

/// Recomputes the generated columns of `row`, which starts with every visible column of `target`.
void compute_generated(const Relation& target, std::span<Expr> row);

/// The same as a projection over `rows`, where the columns of `target` start at `first`.
Node with_generated(const Relation& target, Node rows, size_t first = 0);

void refuse_returning(std::span<const ast::SelectItem> returning);

}  // namespace freshet::planner
