#pragma once

// What the statements that make, drop or name relations have in common.

#include "parser/ast.h"
#include "planner/binder/query.h"

namespace freshet::planner {

inline constexpr size_t kMaxColumns = 1600;
inline constexpr size_t kMaxNameLength = 63;

/// Throws 0A000 for an index.
RelationKind relation_kind(ast::ObjectKind kind, size_t position);

/// A command tag or the start of a statement, such as "DROP MATERIALIZED VIEW".
std::string command(std::string_view verb, RelationKind kind);

/// Such as "view totals".
std::string describe(const Relation& relation);

/// Whether it is the server's own, which nobody may write to, alter or drop.
inline bool is_built_in(const Relation& relation) { return relation.id < Catalog::kFirstUserId; }

/// Throws 42501 if it is.
void refuse_built_in(const Relation& relation, size_t position);

/// Throws 42809 unless the relation is of that kind. The hint tells how to `verb` it instead.
void check_kind(const Relation& relation, RelationKind kind, std::string_view verb, size_t position);

/// The schema in which to create something of that name. Throws unless the role may create there.
std::string creation_schema(const Context& context, const ast::QualifiedName& name);

/// By a relation or an index.
bool is_name_taken(const Catalog& catalog, std::string_view schema_name, std::string_view name);

/// Throws 42P07 if the name is taken, or with `if_not_exists` gives a notice and false.
bool claim_name(Context& context, std::string_view schema_name, const ast::Identifier& name, bool if_not_exists);

/// A relation with its id, kind, name and definition. None, and a notice, if IF NOT EXISTS finds the name taken.
std::optional<Relation> new_relation(Context& context, RelationKind kind, const ast::QualifiedName& name,
                                     bool if_not_exists);

/// Throws if there are too many columns, or two with one name. There is a position for each.
void check_column_names(const Schema& columns, std::span<const size_t> positions);

/// Renames the first columns of a query for `statement`, and checks the names of all.
void name_columns(BoundQuery& query, std::span<const ast::Identifier> names, std::string_view statement);

/// Gives a table with no primary key the hidden column that stands in for one.
void add_row_number(Relation& table);

/// The position of a visible column.
uint32_t find_column(const Relation& relation, const ast::Identifier& name);

/// Those of a list in which none may stand twice.
std::vector<uint32_t> find_columns(const Relation& relation, std::span<const ast::Identifier> names);

}  // namespace freshet::planner
