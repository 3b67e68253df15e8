#pragma once

#include <map>
#include <string_view>
#include <variant>

#include "connectors/kafka/position.h"

namespace freshet::kafka {

struct AtTime {
  int64_t micros;  ///< Infinite for 'earliest' and 'latest'.
};
struct AtOffset {
  int64_t offset;  ///< In every partition.
};
using AtOffsets = std::map<size_t, int64_t>;  ///< Other partitions stay where they are.

/// What the option `start` or RESET TO names.
using StartPoint = std::variant<AtTime, AtOffset, AtOffsets>;

StartPoint parse_start_point(std::string_view text);

/// These ask the brokers, and throw if the topic has no such point.
Position first_position(const Client& client, const StartPoint& point, const std::stop_token& stop);
Position moved_position(const Client& client, Position position, const StartPoint& point, const std::stop_token& stop);

}  // namespace freshet::kafka
