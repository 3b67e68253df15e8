#include "connectors/kafka/pacer.h"

#include <algorithm>
#include <tuple>

namespace freshet::kafka {

std::optional<int32_t> Pacer::choose(Instant now, const std::function<Supply(int32_t)>& supply_of) const {
  std::optional<std::tuple<int64_t, Instant, int32_t>> best;
  int64_t awaited = kTimeInfinity;
  for (int32_t partition = 0; partition < std::ssize(lanes_); ++partition) {
    const Lane& lane = lanes_[partition];
    const bool is_overdue = now - lane.served > kPatience;
    const Supply supply = supply_of(partition);
    if (supply == Supply::AtHand) {
      const std::tuple claim(is_overdue ? kTimeMinusInfinity : lane.time, lane.served, partition);
      best = std::min(best.value_or(claim), claim);
    } else if (supply == Supply::Coming && !is_overdue) {
      awaited = std::min(awaited, lane.time);
    }
  }
  if (!best || std::get<int64_t>(*best) > awaited) return std::nullopt;
  return std::get<int32_t>(*best);
}

void Pacer::note_served(int32_t partition, std::optional<int64_t> time, Instant now) {
  lanes_[partition] = {time.value_or(lanes_[partition].time), now};
}

}  // namespace freshet::kafka
