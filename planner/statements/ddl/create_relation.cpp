#include <algorithm>

#include "planner/expressions/expression_binder.h"
#include "planner/statements/ddl/columns.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"

namespace freshet::planner {
namespace {

constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;

/// The d of `column - d`, or zero for the column alone.
int64_t bind_delay(Context& context, const ast::Watermark& syntax) {
  constexpr int64_t kLongest = 365'000 * kMicrosPerDay;
  const auto* minus = syntax.expr.as<ast::Operator>();
  const bool subtracts = minus != nullptr && minus->name == "-" && syntax.expr.operands.size() == 2;
  const auto* column = (subtracts ? syntax.expr.operands[0] : syntax.expr).as<ast::ColumnRef>();
  if (column == nullptr || column->names != std::vector{syntax.column.text}) {
    throw error_at(start_of(syntax.expr), sqlstate::kInvalidTableDefinition,
                   "a watermark must be its column less a constant interval")
        .with_hint(fmt::format("For example: WATERMARK FOR {0} AS {0} - INTERVAL '5' SECOND.", syntax.column.text));
  }
  if (!subtracts) return 0;
  const ast::Expr& amount = syntax.expr.operands[1];
  const Interval delay = bind_constant(context, amount, TypeId::Interval, "WATERMARK").as<Interval>();
  if (delay.months != 0 || delay.span() < 0 || delay.span() > kLongest) {
    throw error_at(start_of(amount), sqlstate::kInvalidParameterValue, "invalid delay for a watermark")
        .with_hint("It is from 0 to 365000 days, and has no months or years.");
  }
  return static_cast<int64_t>(delay.span());
}

void define_watermark(Context& context, const ast::Watermark& syntax, Relation& stream) {
  const uint32_t column = find_column(stream, syntax.column);
  if (column == stream.processing_time) {
    if (bind_delay(context, syntax) == 0) return;
    throw error_at(start_of(syntax.expr), sqlstate::kInvalidTableDefinition,
                   "a watermark on processing time takes no delay")
        .with_hint("It is the clock, and no row is ever behind that.");
  }
  Field& field = stream.columns[column];
  if (!is_timestamp(field.type.id)) {
    throw error_at(syntax.column.position, sqlstate::kDatatypeMismatch,
                   "event time \"{}\" must be a timestamp, not type {}", field.name, field.type.name());
  }
  field.nullable = false;
  // A TIMESTAMP may be local time in any zone, and zones reach 14 hours ahead of UTC.
  const int64_t max_future = (field.type.id == TypeId::Timestamp ? 15 * 60 : 15) * kMicrosPerMinute;
  stream.event_time = {.column = column, .delay = bind_delay(context, syntax), .max_future = max_future};
}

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

/// Of a stream, of a table's stream of versions, or of a table that has none.
void apply_options(Relation& relation, std::span<const ast::Option> options) {
  check_distinct(options);
  const bool has_connector =
      std::ranges::any_of(options, [](const ast::Option& o) { return o.name.text == "connector"; });
  for (const ast::Option& option : options) {
    const std::string& name = option.name.text;
    if (has_connector && (relation.kind == RelationKind::Table || relation.versions_of)) {
      throw unsupported_option(option, "Only a stream can have a connector.");
    }
    if (relation.kind == RelationKind::Table) {
      throw unknown_option(option, "A table takes options only if it has a WATERMARK clause.");
    }
    if (apply_stream_option(relation, option)) continue;
    if (!has_connector) {
      throw unknown_option(
          option,
          relation.versions_of
              ? "A versioned table takes retention, retention_bytes, allowed_lateness, max_future and idle_timeout."
              : "A stream takes retention, retention_bytes, allowed_lateness, late_rows, max_future, "
                "idle_timeout, and connector with its options.");
    }
    relation.connector.push_back({name, text_of(option)});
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
                    .versions_of = table.id};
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
                .name = stream.name + "_late",
                .definition = stream.definition,
                .columns = stream.columns,
                .visible_columns = stream.visible_columns,
                .rules = std::vector<ColumnRule>(stream.visible_columns),
                // Late rows must not vanish just because their stream keeps nothing.
                .retention = stream.retention.keeps_nothing() ? Retention{} : stream.retention,
                .late_rows_of = stream.id,
                .arrival = stream.arrival};
  const char* hint = "That name is for the stream's late rows. Choose another, or set late_rows to 'drop' or 'error'.";
  if (late.name.size() > kMaxNameLength) {
    throw error_at(position, sqlstate::kNameTooLong, "name \"{}\" is too long", late.name).with_hint(hint);
  }
  if (is_name_taken(context.catalog, late.schema_name, late.name)) {
    throw error_at(position, sqlstate::kDuplicateTable, "relation \"{}\" already exists", late.name).with_hint(hint);
  }
  stream.event_time->late_stream = late.id;
  return late;
}

}  // namespace

planned::Create plan_action(Context& context, const ast::CreateRelation& syntax) {
  const RelationKind kind = relation_kind(syntax.kind, syntax.name.position);
  planned::Create create{.tag = command("CREATE", kind)};
  std::optional<Relation> relation = new_relation(context, kind, syntax.name, syntax.if_not_exists);
  if (!relation) return create;

  create.name = relation->name;
  define_columns(context, syntax, *relation);
  relation->uses = context.definitions.uses();
  if (syntax.watermark) define_watermark(context, *syntax.watermark, *relation);
  if (kind == RelationKind::Stream) add_arrival(*relation);
  if (kind == RelationKind::Table && syntax.watermark) {
    apply_options(create.relations.emplace_back(versions_of(*relation, syntax.watermark->position)), syntax.options);
  } else {
    apply_options(*relation, syntax.options);
  }

  if (relation->event_time && relation->event_time->late_rows == LateRows::SideOutput) {
    create.relations.push_back(side_output_of(context, *relation, syntax.name.position));
  }
  create.relations.insert(create.relations.begin(), std::move(*relation));
  return create;
}

}  // namespace freshet::planner
