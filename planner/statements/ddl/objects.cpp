#include "planner/statements/ddl/objects.h"

#include "planner/statements/ddl/functions.h"
#include "planner/statements/ddl/quotas.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

/// ALTER TABLE takes every kind, as in PostgreSQL, and to clients a stream is a table.
void check_kind_for(const Relation& relation, const ast::ObjectName& name, Verb verb) {
  using enum ast::ObjectKind;
  const size_t position = name.name.position;
  if (!name.relation_kind) return;
  if (name.relation_kind == Table && (verb == Verb::Alter || relation.kind == RelationKind::Stream)) return;
  if (name.relation_kind == Index) {
    throw error_at(position, sqlstate::kWrongObjectType, "\"{}\" is not an index", relation.name);
  }
  check_kind(relation, relation_kind(*name.relation_kind, position), verb == Verb::Alter ? "ALTER" : "COMMENT ON",
             position);
}

std::optional<Object> find_owned_index(const Context& context, const ast::ObjectName& name, Verb verb) {
  using enum ast::ObjectKind;
  RelationPtr relation = context.find_indexed(name.name);
  if (relation == nullptr) return std::nullopt;
  context.rights.require_owner(relation->permissions, "index " + name.name.name);
  refuse_built_in(*relation, name.name.position);
  if (name.kind == ast::ObjectName::Kind::Column) {
    throw unsupported("naming a column of an index", "Name the column of its relation.").at(name.name.position);
  }
  if (name.relation_kind != Index && (name.relation_kind != Table || verb != Verb::Alter)) {
    throw error_at(name.name.position, sqlstate::kWrongObjectType, "\"{}\" is not a {}", name.name.name,
                   kind_name(relation_kind(*name.relation_kind, name.name.position)));
  }
  return IndexOf{std::move(relation), name.name.name};
}

std::optional<Object> find_owned_relation(Context& context, const ast::ObjectName& name, Verb verb, bool if_exists) {
  if (std::optional<Object> index = find_owned_index(context, name, verb)) return index;
  if (if_exists && context.find_relation(name.name) == nullptr) {
    context.notices.push_back({.message = fmt::format("relation \"{}\" does not exist, skipping", name.name.name)});
    return std::nullopt;
  }
  RelationPtr relation =
      name.kind == ast::ObjectName::Kind::Column ? context.relation(name.name) : context.relation_or_sink(name.name);
  context.rights.require_owner(*relation);
  refuse_built_in(*relation, name.name.position);
  check_kind_for(*relation, name, verb);
  if (name.kind == ast::ObjectName::Kind::Column) return ColumnOf{relation, find_column(*relation, name.column)};
  return relation;
}

bool owns_schema(const Context& context, std::string_view name) {
  return context.rights.owns(context.catalog.find_schema(name)->permissions);
}

}  // namespace

RolePtr role_named(const Context& context, const ast::Identifier& name) {
  if (RolePtr role = context.catalog.find_role(name.text)) return role;
  throw error_at(name.position, sqlstate::kUndefinedObject, "role \"{}\" does not exist", name.text);
}

RolePtr role_named(const Context& context, const ast::RoleName& name) {
  using enum ast::RoleName::Kind;
  const std::string& text = name.kind == CurrentUser   ? context.session.user
                            : name.kind == SessionUser ? context.session.session_user
                                                       : name.name;
  return role_named(context, ast::Identifier{text, name.position});
}

NamespacePtr schema_named(const Context& context, const ast::Identifier& name) {
  if (NamespacePtr schema = context.catalog.find_schema(name.text)) return schema;
  throw error_at(name.position, sqlstate::kInvalidSchemaName, "schema \"{}\" does not exist", name.text);
}

std::optional<Object> find_owned(Context& context, const ast::ObjectName& name, Verb verb, bool if_exists) {
  const ast::Identifier plain{name.name.name, name.name.position};
  switch (name.kind) {
    case ast::ObjectName::Kind::Relation:
    case ast::ObjectName::Kind::Column:
      break;
    case ast::ObjectName::Kind::Schema: {
      NamespacePtr schema = schema_named(context, plain);
      context.rights.require_owner(schema->permissions, "schema " + schema->name);
      return schema;
    }
    case ast::ObjectName::Kind::Function: {
      SqlFunctionPtr function = function_named(context, {name.name, name.parameters});
      context.rights.require_owner(function->permissions, "function " + function->name);
      return function;
    }
    case ast::ObjectName::Kind::Role: {
      RolePtr role = role_named(context, plain);
      require_manager(context, role->superuser, "alter");
      return role;
    }
  }
  return find_owned_relation(context, name, verb, if_exists);
}

RelationPtr find_altered_relation(Context& context, const ast::ObjectName& name, bool if_exists) {
  const std::optional<Object> object = find_owned(context, name, Verb::Alter, if_exists);
  if (!object) return nullptr;
  const auto* relation = std::get_if<RelationPtr>(&*object);
  if (relation == nullptr) {
    throw error_at(name.name.position, sqlstate::kWrongObjectType, "\"{}\" is an index", name.name.name);
  }
  if ((*relation)->build) {
    throw error_at(name.name.position, sqlstate::kObjectInUse, "{} is still being built", describe(**relation))
        .with_hint("freshet.backfills tells how far it has come.");
  }
  return *relation;
}

std::string alter_tag(const ast::ObjectName& name) {
  using enum ast::ObjectName::Kind;
  if (name.kind == Schema) return "ALTER SCHEMA";
  if (name.kind == Function) return "ALTER FUNCTION";
  if (name.kind == Role) return "ALTER ROLE";
  if (name.relation_kind == ast::ObjectKind::Index) return "ALTER INDEX";
  return command("ALTER", relation_kind(name.relation_kind.value(), name.name.position));
}

std::vector<Relation> with_companions(const Catalog& catalog, const Relation& relation) {
  if (relation.late_rows_of) {
    throw Error(sqlstate::kWrongObjectType, fmt::format("cannot alter {} by itself", describe(relation)))
        .with_hint(fmt::format("It follows {}.", describe(*catalog.find(*relation.late_rows_of))));
  }
  std::vector<Relation> family{relation};
  if (relation.versions) family.push_back(*catalog.find(*relation.versions));
  if (relation.event_time && relation.event_time->late_stream != 0) {
    family.push_back(*catalog.find(relation.event_time->late_stream));
  }
  return family;
}

void require_droppable(const Context& context, const Relation& relation) {
  if (!owns_schema(context, relation.schema_name)) context.rights.require_owner(relation);
}

void require_droppable(const Context& context, const SqlFunction& function) {
  if (owns_schema(context, function.schema_name)) return;
  context.rights.require_owner(function.permissions, "function " + function.name);
}

void require_create_in(const Rights& rights, const Catalog& catalog, std::string_view schema_name) {
  rights.require(Privilege::Create, *catalog.find_schema(schema_name));
}

void require_schema_creator(const Context& context) {
  if (context.rights.has(Privilege::Create, context.catalog.database())) return;
  throw Error(sqlstate::kInsufficientPrivilege, "permission denied for database " + context.session.database);
}

void require_member_of(const Context& context, const Role& role) {
  if (context.rights.is_member_of(role.id)) return;
  throw Error(sqlstate::kInsufficientPrivilege, fmt::format("must be member of role \"{}\"", role.name));
}

void require_manager(const Context& context, bool of_superuser, std::string_view action) {
  if (of_superuser) context.rights.require_superuser(fmt::format("{} superusers", action));
  const RolePtr manager = context.catalog.find_role(context.rights.role());
  if (manager != nullptr && manager->superuser) return;
  if (manager != nullptr && manager->create_role) return refuse_limited_manager(context);
  throw Error(sqlstate::kInsufficientPrivilege, fmt::format("permission denied to {} role", action));
}

}  // namespace freshet::planner
