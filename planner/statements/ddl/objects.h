#pragma once

// Finding what a statement is about, and whether the session's role may change it.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// These throw 42704 and 3F000.
RolePtr role_named(const Context& context, const ast::Identifier& name);
RolePtr role_named(const Context& context, const ast::RoleName& name);
NamespacePtr schema_named(const Context& context, const ast::Identifier& name);

/// An index or a primary key.
struct IndexOf {
  RelationPtr relation;
  std::string name;
};

struct ColumnOf {
  RelationPtr relation;
  uint32_t column = 0;
};

using Object = std::variant<RelationPtr, IndexOf, ColumnOf, NamespacePtr, SqlFunctionPtr, RolePtr>;

enum class Verb : uint8_t { Alter, Comment };

/// Throws unless the session's role owns it, or may manage it if it is a role. None, and a notice, if IF EXISTS finds
/// no such relation.
std::optional<Object> find_owned(Context& context, const ast::ObjectName& name, Verb verb, bool if_exists = false);

/// The same where nothing but a relation will do. Null in place of none.
RelationPtr find_altered_relation(Context& context, const ast::ObjectName& name, bool if_exists);

/// Such as "ALTER MATERIALIZED VIEW".
std::string alter_tag(const ast::ObjectName& name);

/// A copy of the relation, and then of its stream of late rows or of versions, which share its name, columns and owner.
/// Throws for a stream of late rows, which changes only with its stream.
std::vector<Relation> with_companions(const Catalog& catalog, const Relation& relation);

/// The rest throw 42501. The owner of a schema may drop whatever is in it.
void require_droppable(const Context& context, const Relation& relation);
void require_droppable(const Context& context, const SqlFunction& function);
void require_create_in(const Rights& rights, const Catalog& catalog, std::string_view schema_name);
void require_schema_creator(const Context& context);
void require_member_of(const Context& context, const Role& role);

/// That takes CREATEROLE, or for a superuser another. `action` is such as "alter" or "drop".
void require_manager(const Context& context, bool of_superuser, std::string_view action);

}  // namespace freshet::planner
