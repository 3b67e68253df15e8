#include "formats/avro/logical_types.h"

namespace freshet::avro {
namespace {

using enum TimeUnit;

struct LogicalType {
  std::string_view name;
  Kind kind;
  TypeId meaning;
  TimeUnit unit = Undeclared;
  size_t size = 0;  ///< That a fixed must have, if any.
};

constexpr LogicalType kLogicalTypes[] = {
    {"decimal", Kind::Bytes, TypeId::Numeric},
    {"decimal", Kind::Fixed, TypeId::Numeric},
    {"uuid", Kind::Fixed, TypeId::Uuid, Undeclared, 16},
    {"duration", Kind::Fixed, TypeId::Interval, Undeclared, 12},
    {"date", Kind::Int, TypeId::Date, Days},
    {"time-millis", Kind::Int, TypeId::Time, Milliseconds},
    {"time-micros", Kind::Long, TypeId::Time, Microseconds},
    {"timestamp-millis", Kind::Long, TypeId::TimestampTz, Milliseconds},
    {"timestamp-micros", Kind::Long, TypeId::TimestampTz, Microseconds},
    {"timestamp-nanos", Kind::Long, TypeId::TimestampTz, Nanoseconds},
    {"local-timestamp-millis", Kind::Long, TypeId::Timestamp, Milliseconds},
    {"local-timestamp-micros", Kind::Long, TypeId::Timestamp, Microseconds},
    {"local-timestamp-nanos", Kind::Long, TypeId::Timestamp, Nanoseconds},
    {"io.debezium.time.Date", Kind::Int, TypeId::Date, Days},
    {"io.debezium.time.Time", Kind::Int, TypeId::Time, Milliseconds},
    {"io.debezium.time.MicroTime", Kind::Long, TypeId::Time, Microseconds},
    {"io.debezium.time.NanoTime", Kind::Long, TypeId::Time, Nanoseconds},
    {"io.debezium.time.Timestamp", Kind::Long, TypeId::Timestamp, Milliseconds},
    {"io.debezium.time.MicroTimestamp", Kind::Long, TypeId::Timestamp, Microseconds},
    {"io.debezium.time.NanoTimestamp", Kind::Long, TypeId::Timestamp, Nanoseconds},
    {"io.debezium.time.MicroDuration", Kind::Long, TypeId::Interval, Microseconds},
    {"io.debezium.time.NanoDuration", Kind::Long, TypeId::Interval, Nanoseconds},
    {"io.debezium.time.ZonedTimestamp", Kind::String, TypeId::TimestampTz},
    {"io.debezium.data.VariableScaleDecimal", Kind::Record, TypeId::Numeric},
    {kDebeziumJson, Kind::String, TypeId::Json},
};

/// Reads the scale, and says whether the declaration is complete.
bool describes_decimal(Node& node, const JsonDocument::Node& declaration) {
  if (node.kind == Kind::Record) {
    return node.parts.size() == 2 && node.parts[0]->kind == Kind::Int && node.parts[1]->kind == Kind::Bytes;
  }
  const int32_t precision = integer_member(declaration, "precision").value_or(0);
  node.scale = declaration.member("scale") ? integer_member(declaration, "scale").value_or(-1) : 0;
  return precision > 0 && node.scale >= 0 && node.scale <= precision;
}

}  // namespace

void apply_logical_type(Node& node, const JsonDocument::Node& declaration) {
  const std::optional<std::string_view> standard = string_member(declaration, "logicalType");
  const std::optional<std::string_view> connect = string_member(declaration, "connect.name");
  for (const LogicalType& type : kLogicalTypes) {
    if (type.name != standard && type.name != connect) continue;
    if (type.kind != node.kind || (type.size != 0 && type.size != node.size)) continue;
    if (type.meaning == TypeId::Numeric && !describes_decimal(node, declaration)) continue;
    node.description = type.name;
    node.meaning = type.meaning;
    node.unit = type.unit;
    return;
  }
}

}  // namespace freshet::avro
