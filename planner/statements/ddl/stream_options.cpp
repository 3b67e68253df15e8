#include "planner/statements/ddl/stream_options.h"

#include "planner/statements/ddl/columns.h"
#include "planner/statements/options.h"

namespace freshet::planner {
namespace {

constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;

EventTime& event_time_for(const ast::Option& option, Relation& stream) {
  if (stream.event_time) return *stream.event_time;
  throw error_at(option.name.position, sqlstate::kInvalidParameterValue, "option \"{}\" needs a WATERMARK clause{}",
                 option.name.text, stream.processing_time ? " on an event time" : "");
}

}  // namespace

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

bool reset_stream_option(Relation& stream, const ast::Option& option) {
  const std::string& name = option.name.text;
  if (name == "retention") {
    stream.retention.micros = Retention().micros;
  } else if (name == "retention_bytes") {
    stream.retention.bytes = Retention().bytes;
  } else if (name == "allowed_lateness") {
    event_time_for(option, stream).allowed_lateness = 0;
  } else if (name == "max_future") {
    EventTime& rules = event_time_for(option, stream);
    rules.max_future = default_max_future(stream.columns[rules.column].type.id);
  } else if (name == "late_rows" && !stream.versions_of) {
    event_time_for(option, stream).late_rows = LateRows::SideOutput;
  } else if (name == "idle_timeout") {
    event_time_for(option, stream).idle_timeout.reset();
  } else {
    return false;
  }
  return true;
}

/// A TIMESTAMP may be local time in any zone, and zones reach 14 hours ahead of UTC.
int64_t default_max_future(TypeId type) { return (type == TypeId::Timestamp ? 15 * 60 : 15) * kMicrosPerMinute; }

std::string_view known_options(const Relation* stream) {
  if (stream == nullptr) return "A table without a WATERMARK clause takes only connector with its options.";
  return stream->versions_of ? "A versioned table takes retention, retention_bytes, allowed_lateness, max_future, "
                               "idle_timeout, and connector with its options."
                             : "A stream takes retention, retention_bytes, allowed_lateness, late_rows, max_future, "
                               "idle_timeout, and connector with its options.";
}

Relation side_output_of(const Context& context, Relation& stream, RelationId id, size_t position) {
  Relation late{.id = id,
                .kind = RelationKind::Stream,
                .schema_name = stream.schema_name,
                .name = late_stream_name(context.catalog, stream.schema_name, {stream.name, position}),
                .definition = stream.definition,
                .columns = stream.columns,
                .visible_columns = stream.visible_columns,
                .rules = std::vector<ColumnRule>(stream.visible_columns),
                .retention = retention_of_late_rows(stream),
                .late_rows_of = stream.id,
                .arrival = stream.arrival,
                .permissions = stream.permissions};
  stream.event_time->late_stream = late.id;
  return late;
}

}  // namespace freshet::planner
