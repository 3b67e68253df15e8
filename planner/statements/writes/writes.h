#pragma once

// What INSERT, UPDATE, DELETE and COPY FROM have in common.

#include "parser/ast.h"
#include "planner/binder/scope.h"
#include "planner/statement.h"

namespace freshet::planner {

enum class Write : uint8_t { Insert, Copy, Update, Delete, Truncate };

/// The relation, if it takes that kind of write, which is noted among the statement's accesses.
RelationPtr write_target(Context& context, const ast::QualifiedName& name, Write write);

/// A column's DEFAULT, in the time zone of the writer, or else NULL.
Expr default_of(const Context& context, const Relation& target, uint32_t column);

/// Every visible column of `target`, over rows whose columns are its `given` ones. The rest get their defaults.
std::vector<Expr> with_defaults(const Context& context, const Relation& target, const Schema& rows,
                                std::span<const uint32_t> given);

/// Recomputes the generated columns of `row`, which starts with every visible column of `target`.
void compute_generated(const Relation& target, std::span<Expr> row);

/// The same as a projection over `rows`, where the columns of `target` start at `first`.
Node with_generated(const Relation& target, Node rows, size_t first = 0);

/// The rows of an Update: the target's columns, with which the source starts, then those after SET, and then the
/// source's columns up to `kept_until`.
Node bind_assignments(Context& context, const Relation& target, Source source,
                      std::span<const ast::Assignment> assignments, size_t kept_until);

/// A scan of the rows that a sequel is given.
Node given_rows(Schema columns);

/// `rows` reads given_rows(`given`).
planned::Sequel plan_sequel(Context& context, Schema given, Node rows);

/// The sequel is given the row of `scope`. None if there are no items.
std::optional<planned::Sequel> plan_returning(Context& context, const ast::With& with, const Scope& scope,
                                              std::span<const ast::SelectItem> items);

/// None if the statement has no such clause.
std::optional<planned::OnConflict> plan_on_conflict(Context& context, const ast::Insert& syntax,
                                                    const RelationPtr& target);

}  // namespace freshet::planner
