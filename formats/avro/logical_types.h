#pragma once

#include "formats/avro/schema.h"
#include "formats/json_document.h"

namespace freshet::avro {

inline constexpr std::string_view kDebeziumJson = "io.debezium.data.Json";

/// Gives `node` the meaning that the `logicalType` or `connect.name` of its declaration names. One that is unknown, or
/// does not suit the type, is ignored, as Avro's specification demands.
void apply_logical_type(Node& node, const JsonDocument::Node& declaration);

}  // namespace freshet::avro
