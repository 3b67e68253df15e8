#pragma once

// Questions to the brokers about a client's topic. Each throws as Client::persist() does.

#include <vector>

#include "connectors/kafka/client.h"

namespace freshet::kafka {

/// For each partition. An end is the offset after the last that a read_committed consumer may see.
struct Bounds {
  std::vector<int64_t> firsts;
  std::vector<int64_t> ends;
};

/// 0 if there is no such topic.
size_t count_partitions(const Client& client, const std::stop_token& stop);

Error no_such_topic(const Client& client);

/// For each partition, the offset of its first record at `time` or later, or else -1. The time is in milliseconds, or
/// RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END.
std::vector<int64_t> find_offsets(const Client& client, size_t partitions, int64_t time, const std::stop_token& stop);

/// Empty if there is no such topic.
Bounds find_bounds(const Client& client, const std::stop_token& stop);

/// False too if the brokers will not say.
bool is_compacted(const Client& client, const std::stop_token& stop);

}  // namespace freshet::kafka
