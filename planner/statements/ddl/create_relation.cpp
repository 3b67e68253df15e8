#include <algorithm>

#include "planner/statements/ddl/columns.h"
#include "planner/statements/ddl/connector_link.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/stream_options.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

/// `stream` is the relation itself, or a table's stream of versions, or null for a table that has none.
void apply_options(Relation& relation, Relation* stream, std::span<const ast::Option> options) {
  check_distinct(options);
  const bool has_connector = names_connector(options);
  for (const ast::Option& option : options) {
    if (stream != nullptr && apply_stream_option(*stream, option)) continue;
    if (!has_connector) throw unknown_option(option, known_options(stream));
    add_connector_option(relation, option);
  }
}

void add_arrival(Relation& stream) {
  stream.arrival = static_cast<uint32_t>(stream.columns.size());
  stream.columns.push_back({.name = "$arrival", .type = TypeId::Int64, .nullable = false});
}

/// Takes the table's event time. The stream bears the table's name, for messages, but cannot be found by it.
Relation versions_of(Relation& table, size_t position) {
  if (table.has_row_number()) {
    throw error_at(position, sqlstate::kInvalidTableDefinition, "a table with a watermark needs a primary key")
        .with_hint("Each row is a version of its key. Use a stream for events that have none.");
  }
  if (std::ranges::count(table.key, table.event_time->column) > 0) {
    throw error_at(position, sqlstate::kInvalidTableDefinition,
                   "a table's event time cannot be part of its primary key")
        .with_hint("The key says what a row is a version of, and the event time says from when.");
  }
  if (!table.indexes.empty()) {
    throw unsupported("UNIQUE on a versioned table", "No version is ever refused, so leave it out.").at(position);
  }
  Relation versions{.id = table.id + 1,
                    .kind = RelationKind::Stream,
                    .schema_name = table.schema_name,
                    .name = table.name,
                    .columns = table.columns,
                    .visible_columns = table.visible_columns,
                    .rules = std::vector<ColumnRule>(table.visible_columns),
                    .event_time = std::exchange(table.event_time, std::nullopt),
                    .versions_of = table.id,
                    .permissions = table.permissions};
  versions.event_time->late_rows = LateRows::Accept;
  versions.columns.push_back({.name = "$ended", .type = TypeId::Bool, .nullable = false});
  add_arrival(versions);
  table.versions = versions.id;
  return versions;
}

/// Its key and its checks come after the relation, its companion and its indexes.
void number_constraints(Relation& relation) {
  RelationId id = relation.id + 1;
  for (const Index& index : relation.indexes) id = std::max(id, index.id);
  if (!relation.key_name.empty()) relation.key_id = ++id;
  for (Check& check : relation.checks) check.id = ++id;
}

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::CreateRelation& syntax) {
  const RelationKind kind = relation_kind(syntax.kind, syntax.name.position);
  planned::ChangeCatalog create{.tag = command("CREATE", kind)};
  std::optional<Relation> relation = new_relation(context, kind, syntax.name, syntax.if_not_exists);
  if (!relation) return create;

  create.names = relation->name;
  std::vector<Relation>& relations = create.change.relations;
  define_columns(context, syntax, *relation);
  relation->uses = context.definitions.uses();
  relation->bound_names = context.definitions.bound_names();
  number_constraints(*relation);
  Relation* stream = nullptr;
  if (kind == RelationKind::Stream) {
    stream = &*relation;
    add_arrival(*stream);
  } else if (syntax.watermark) {
    stream = &relations.emplace_back(versions_of(*relation, syntax.watermark->position));
  }
  apply_options(*relation, stream, syntax.options);
  check_feedable(*relation, syntax);
  if (relation->connector) finish_connector(context, *relation);

  if (relation->event_time && relation->event_time->late_rows == LateRows::SideOutput) {
    relations.push_back(side_output_of(context, *relation, relation->id + 1, syntax.name.position));
  }
  relations.insert(relations.begin(), std::move(*relation));
  return create;
}

}  // namespace freshet::planner
