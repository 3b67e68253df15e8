#include "planner/statements/relations.h"

#include <algorithm>
#include <set>

#include "common/ascii.h"
#include "planner/binder/spelling.h"
#include "planner/statements/ddl/quotas.h"

namespace freshet::planner {
namespace {

Error duplicate_column(std::string_view name, size_t position) {
  return error_at(position, sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", name);
}

}  // namespace

RelationKind relation_kind(ast::ObjectKind kind, size_t position) {
  switch (kind) {
    case ast::ObjectKind::Stream:
      return RelationKind::Stream;
    case ast::ObjectKind::Table:
      return RelationKind::Table;
    case ast::ObjectKind::View:
      return RelationKind::View;
    case ast::ObjectKind::MaterializedView:
      return RelationKind::MaterializedView;
    case ast::ObjectKind::Sink:
      return RelationKind::Sink;
    case ast::ObjectKind::Index:
      break;
  }
  throw unsupported("SHOW CREATE INDEX", "Read freshet.indexes.").at(position);
}

std::string command(std::string_view verb, RelationKind kind) {
  return upper_case(fmt::format("{} {}", verb, kind_name(kind)));
}

std::string describe(const Relation& relation) {
  const std::string qualifier = relation.schema_name == kPublicSchema ? "" : relation.schema_name + ".";
  return fmt::format("{} {}{}", kind_name(relation.versions_of ? RelationKind::Table : relation.kind), qualifier,
                     relation.name);
}

void refuse_built_in(const Relation& relation, size_t position) {
  if (!is_built_in(relation)) return;
  throw error_at(position, sqlstate::kInsufficientPrivilege, "permission denied: \"{}\" is a system catalog",
                 relation.name);
}

void check_kind(const Relation& relation, RelationKind kind, std::string_view verb, size_t position) {
  if (kind_name(relation.kind) == kind_name(kind)) return;
  Error error = error_at(position, sqlstate::kWrongObjectType, "\"{}\" is not a {}", relation.name, kind_name(kind));
  if (relation.kind != RelationKind::System) {
    error.hint = fmt::format("Use {} for a {}.", command(verb, relation.kind), kind_name(relation.kind));
  }
  throw error;
}

std::string creation_schema(const Context& context, const ast::QualifiedName& name) {
  if (name.schema.empty() && context.path.stated().empty()) {
    throw error_at(name.position, sqlstate::kInvalidSchemaName, "no schema has been selected to create in")
        .with_hint("Write a schema before the name, or put one that exists in search_path.");
  }
  const auto schema = context.catalog.find_schema(name.schema.empty() ? context.path.stated()[0] : name.schema);
  if (!schema) {
    throw error_at(name.position, sqlstate::kInvalidSchemaName, "schema \"{}\" does not exist", name.schema);
  }
  if (schema->is_system()) {
    throw error_at(name.position, sqlstate::kInsufficientPrivilege, "permission denied to create \"{}.{}\"",
                   schema->name, name.name);
  }
  with_position(name.position, [&] { context.rights.require(Privilege::Create, *schema); });
  return schema->name;
}

bool is_name_taken(const Catalog& catalog, std::string_view schema_name, std::string_view name) {
  return catalog.find(schema_name, name) != nullptr || catalog.find_indexed(schema_name, name) != nullptr;
}

bool claim_name(Context& context, std::string_view schema_name, const ast::Identifier& name, bool if_not_exists) {
  if (!is_name_taken(context.catalog, schema_name, name.text)) return true;
  const std::string message = fmt::format("relation \"{}\" already exists", name.text);
  if (!if_not_exists) throw Error(sqlstate::kDuplicateTable, message).at(name.position);
  context.notices.push_back({.code = sqlstate::kDuplicateTable, .message = message + ", skipping"});
  return false;
}

std::optional<Relation> new_relation(Context& context, RelationKind kind, const ast::QualifiedName& name,
                                     bool if_not_exists) {
  std::string schema_name = creation_schema(context, name);
  if (!claim_name(context, schema_name, {name.name, name.position}, if_not_exists)) return std::nullopt;
  Relation relation{.id = context.catalog.next_id(),
                    .kind = kind,
                    .schema_name = std::move(schema_name),
                    .name = name.name,
                    .definition = std::string(context.text),
                    .permissions = {.owner = context.rights.role()}};
  charge_to_session(context, relation);
  return relation;
}

void name_columns(BoundQuery& query, std::span<const ast::Identifier> names, std::string_view statement) {
  if (names.size() > query.visible_columns()) {
    throw error_at(names[query.visible_columns()].position, sqlstate::kSyntaxError,
                   "{} specifies more column names than columns", statement);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    query.rows.schema[i].name = names[i].text;
    query.positions[i] = names[i].position;
  }
  check_column_names(query.rows.schema, query.positions);
}

void add_row_number(Relation& table) {
  table.key = {table.visible_columns};
  table.columns.push_back({.name = "$row", .type = TypeId::Int64, .nullable = false});
}

void check_column_names(const Schema& columns, std::span<const size_t> positions) {
  if (positions.size() > kMaxColumns) {
    throw error_at(positions[kMaxColumns], sqlstate::kTooManyColumns, "tables can have at most {} columns",
                   kMaxColumns);
  }
  std::set<std::string_view> seen;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (!seen.insert(columns[i].name).second) throw duplicate_column(columns[i].name, positions[i]);
  }
}

uint32_t find_column(const Relation& relation, const ast::Identifier& name) {
  for (uint32_t i = 0; i < relation.visible_columns; ++i) {
    if (relation.columns[i].name == name.text) return i;
  }
  NearestName nearest(name.text);
  for (uint32_t i = 0; i < relation.visible_columns; ++i) nearest.consider(relation.columns[i].name);
  throw error_at(name.position, sqlstate::kUndefinedColumn, "column \"{}\" of relation \"{}\" does not exist",
                 name.text, relation.name)
      .with_hint(nearest.hint("the column"));
}

std::vector<uint32_t> find_columns(const Relation& relation, std::span<const ast::Identifier> names) {
  std::vector<uint32_t> columns;
  for (const ast::Identifier& name : names) {
    const uint32_t column = find_column(relation, name);
    if (std::ranges::count(columns, column) > 0) throw duplicate_column(name.text, name.position);
    columns.push_back(column);
  }
  return columns;
}

}  // namespace freshet::planner
