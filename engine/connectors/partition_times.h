#pragma once

#include <map>

#include "connectors/source.h"
#include "executor/connector_progress.h"

namespace freshet {

/// The watermark of each partition of a source, and the relation's that follows from them.
class PartitionTimes {
 public:
  static constexpr int64_t kDefaultIdleTimeout = 60 * kMicrosPerSecond;

  PartitionTimes(const EventTime& rules, std::span<const ConnectorProgress::Partition> saved);

  /// Takes the event times of a partition's next rows. Returns those that are behind the horizon that the rows before
  /// them left it.
  std::vector<uint32_t> judge(int32_t partition, std::span<const int64_t> times, int64_t now);

  /// The least watermark of the partitions that are not idle, or the greatest if all are.
  int64_t watermark(std::span<const SourcePoll::Partition> partitions, int64_t now);

  std::vector<ConnectorProgress::Partition> save() const;

 private:
  struct State {
    int64_t greatest_time = kTimeMinusInfinity;
    std::optional<int64_t> silent_since;  // Never stored, since downtime is not silence.
  };

  const EventTime rules_;
  std::map<int32_t, State> states_;
};

}  // namespace freshet
