#pragma once

#include "connectors/kafka/records.h"

namespace freshet::kafka {

/// What METADATA FROM can name.
enum class Metadata : uint8_t { Partition, Offset, Timestamp, Key, Headers, Topic };

/// Throws if the name is unknown, or the field's type does not suit.
Metadata metadata_for(const Field& field, std::string_view name);

/// Why a column of this type cannot hold that of the record, if it cannot.
std::optional<std::string> metadata_problem(Metadata metadata, Type type, const Records& records, size_t index);

/// Row i of the column is made from the record at `record_of[i]`, which has no such problem.
void fill_metadata(Metadata metadata, const Column& column, const Records& records, std::span<const uint32_t> record_of,
                   std::string_view topic);

}  // namespace freshet::kafka
