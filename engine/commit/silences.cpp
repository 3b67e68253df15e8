#include "engine/commit/silences.h"

#include <algorithm>

namespace freshet {

std::vector<Write> Silences::take_advances(const LiveState& state, int64_t now, const std::set<RelationId>& backlog,
                                           const std::set<RelationId>& caught_up) {
  std::erase_if(silences_, [&](const auto& item) { return !state.streams().contains(item.first); });
  std::vector<Write> writes;
  for (const auto& [id, stream] : state.streams()) {
    const Relation& relation = *state.catalog().find(id);
    const std::optional<EventTime>& rules = relation.event_time;
    const int64_t watermark = stream.state().status.watermark;
    if (!rules || backlog.contains(id)) continue;
    if (watermark == kTimeMinusInfinity || watermark == kTimeInfinity) continue;

    const bool is_fed = state.catalog().find(relation.versions_of.value_or(id))->is_fed();
    if (is_fed && !caught_up.contains(id)) note_write(id, now);
    Silence& silence =
        silences_.try_emplace(id, Silence{is_fed ? now : started_, is_fed ? now : started_}).first->second;
    if (!rules->idle_timeout || now - silence.since < *rules->idle_timeout || now == silence.counted_until) continue;
    const Int128 moved = Int128{watermark} + now - std::exchange(silence.counted_until, now);
    if (moved < kTimeInfinity) writes.push_back({.relation = id, .watermark = static_cast<int64_t>(moved)});
  }
  return writes;
}

}  // namespace freshet
