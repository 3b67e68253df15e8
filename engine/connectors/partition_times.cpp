#include "engine/connectors/partition_times.h"

#include <algorithm>

namespace freshet {
namespace {

int64_t earlier_by(int64_t time, int64_t duration) {
  return time < kTimeMinusInfinity + duration ? kTimeMinusInfinity : time - duration;
}

}  // namespace

PartitionTimes::PartitionTimes(const EventTime& rules, std::span<const ConnectorProgress::Partition> saved)
    : rules_(rules) {
  for (const ConnectorProgress::Partition& partition : saved) states_[partition.id] = {partition.greatest_time};
}

std::vector<uint32_t> PartitionTimes::judge(int32_t partition, std::span<const int64_t> times, int64_t now) {
  State& state = states_[partition];
  state.silent_since.reset();
  const int64_t latest_credible = now + rules_.max_future;
  const int64_t tolerance = rules_.delay + rules_.allowed_lateness;
  int64_t greatest = state.greatest_time;
  std::vector<uint32_t> late;
  for (uint32_t row = 0; row < times.size(); ++row) {
    if (times[row] < earlier_by(greatest, tolerance)) late.push_back(row);
    if (times[row] <= latest_credible) greatest = std::max(greatest, times[row]);
  }
  state.greatest_time = greatest;
  return late;
}

int64_t PartitionTimes::watermark(std::span<const SourcePoll::Partition> partitions, int64_t now) {
  std::optional<int64_t> least_active;
  int64_t greatest = kTimeMinusInfinity;
  for (const SourcePoll::Partition& partition : partitions) {
    auto& [time, silent_since] = states_[partition.id];
    silent_since = partition.caught_up ? silent_since.value_or(now) : std::optional<int64_t>();
    greatest = std::max(greatest, time);
    if (!silent_since || now - *silent_since < rules_.idle_timeout.value_or(kDefaultIdleTimeout)) {
      least_active = std::min(least_active.value_or(time), time);
    }
  }
  return earlier_by(least_active.value_or(greatest), rules_.delay);
}

std::vector<ConnectorProgress::Partition> PartitionTimes::save() const {
  std::vector<ConnectorProgress::Partition> saved;
  for (const auto& [id, state] : states_) {
    if (state.greatest_time != kTimeMinusInfinity) saved.push_back({id, state.greatest_time});
  }
  return saved;
}

}  // namespace freshet
