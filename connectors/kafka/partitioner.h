#pragma once

#include <string>
#include <string_view>

#include "common/batch.h"

namespace freshet::kafka {

/// Where Kafka's Java client puts a record with this key.
int32_t partition_of(std::string_view key, int32_t partitions);

/// What stands for the key under `partition_by`: the text of each value, with a zero byte between two. A bytea gives
/// its own bytes and NULL gives the byte 255, which like zero is in no text.
void append_routing_bytes(std::string& out, const Batch& routing, size_t row);

}  // namespace freshet::kafka
