#include <algorithm>

#include "planner/statements/ddl/columns.h"
#include "planner/statements/ddl/connector_link.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

EventTime& event_time_for(const ast::Option& option, Relation& stream) {
  if (stream.event_time) return *stream.event_time;
  throw error_at(option.name.position, sqlstate::kInvalidParameterValue, "option \"{}\" needs a WATERMARK clause{}",
                 option.name.text, stream.processing_time ? " on an event time" : "");
}

/// False if the option is not the stream's own.
bool apply_stream_option(Relation& stream, const ast::Option& option) {
  const std::string& name = option.name.text;
  if (name == "retention") {
    stream.retention.micros = duration_of(option);
  } else if (name == "retention_bytes") {
    stream.retention.bytes = bytes_of(option);
  } else if (name == "allowed_lateness") {
    event_time_for(option, stream).allowed_lateness = duration_of(option);
  } else if (name == "max_future") {
    event_time_for(option, stream).max_future = duration_of(option);
  } else if (name == "late_rows" && !stream.versions_of) {
    event_time_for(option, stream).late_rows =
        static_cast<LateRows>(choice_of(option, {"side_output", "drop", "error"}));
  } else if (name == "idle_timeout") {
    event_time_for(option, stream).idle_timeout = positive_duration_of(option);
  } else {
    return false;
  }
  return true;
}

std::string_view known_options(const Relation* stream) {
  if (stream == nullptr) return "A table without a WATERMARK clause takes only connector with its options.";
  return stream->versions_of ? "A versioned table takes retention, retention_bytes, allowed_lateness, max_future, "
                               "idle_timeout, and connector with its options."
                             : "A stream takes retention, retention_bytes, allowed_lateness, late_rows, max_future, "
                               "idle_timeout, and connector with its options.";
}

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

Relation side_output_of(const Context& context, Relation& stream, size_t position) {
  Relation late{.id = stream.id + 1,
                .kind = RelationKind::Stream,
                .schema_name = stream.schema_name,
                .name = late_stream_name(context.catalog, stream.schema_name, {stream.name, position}),
                .definition = stream.definition,
                .columns = stream.columns,
                .visible_columns = stream.visible_columns,
                .rules = std::vector<ColumnRule>(stream.visible_columns),
                // Late rows must not vanish just because their stream keeps nothing.
                .retention = stream.retention.keeps_nothing() ? Retention{} : stream.retention,
                .late_rows_of = stream.id,
                .arrival = stream.arrival,
                .permissions = stream.permissions};
  stream.event_time->late_stream = late.id;
  return late;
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
    relations.push_back(side_output_of(context, *relation, syntax.name.position));
  }
  relations.insert(relations.begin(), std::move(*relation));
  return create;
}

}  // namespace freshet::planner
