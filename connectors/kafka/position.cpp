#include "connectors/kafka/position.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::kafka {

bool Position::is_loaded() const {
  return std::ranges::all_of(partitions, [](const Partition& place) { return place.next >= place.load_end; });
}

std::vector<int64_t> Position::offsets() const {
  std::vector<int64_t> offsets;
  offsets.reserve(partitions.size());
  for (const Partition& place : partitions) offsets.push_back(place.next);
  return offsets;
}

void Position::check_within(const Client& client, const Bounds& bounds) const {
  if (bounds.ends.empty()) throw no_such_topic(client);
  if (bounds.ends.size() < partitions.size()) {
    throw replaced_topic(client, fmt::format("partition {} is gone", bounds.ends.size()));
  }
  std::vector<std::string> gone;
  std::vector<std::string> remedy;
  for (size_t id = 0; id < partitions.size(); ++id) {
    const int64_t next = partitions[id].next;
    if (next > bounds.ends[id]) {
      throw replaced_topic(
          client, fmt::format("partition {} ends at offset {}, but was read up to {}", id, bounds.ends[id], next));
    }
    if (next < bounds.firsts[id]) {
      gone.push_back(fmt::format("{} to {} of partition {}", next, bounds.firsts[id] - 1, id));
      remedy.push_back(fmt::format("{}:{}", id, bounds.firsts[id]));
    }
  }
  if (gone.empty()) return;
  throw Error(sqlstate::kSnapshotTooOld, fmt::format("topic \"{}\" has dropped records that were not read: offsets {}",
                                                     client.topic_name(), fmt::join(gone, ", ")))
      .with_hint(fmt::format("To go on without them, alter the relation with RESET TO '{}'.", fmt::join(remedy, ", ")));
}

std::string offsets_text(std::span<const int64_t> offsets) {
  std::string text;
  for (size_t id = 0; id < offsets.size(); ++id) {
    fmt::format_to(std::back_inserter(text), "{}{}:{}", id == 0 ? "" : ", ", id, offsets[id]);
  }
  return text;
}

Error replaced_topic(const Client& client, std::string_view sign) {
  return Error(sqlstate::kObjectNotInPrerequisiteState,
               fmt::format("topic \"{}\" was made anew or cut short: {}", client.topic_name(), sign))
      .with_hint("To read what it has now, alter the relation with RESET TO 'earliest'.");
}

}  // namespace freshet::kafka
