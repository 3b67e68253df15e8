#include "engine/introspection/watermarks.h"

#include "engine/system_relations.h"

namespace freshet::introspection {

std::optional<HeldWatermark> watermark_of(const Relation& relation, const Snapshot& snapshot) {
  std::vector<RelationPtr> inputs;
  if (relation.is_view()) inputs = upstream_relations(*relation.query, *snapshot.catalog);
  inputs.push_back(snapshot.catalog->find(relation.versions.value_or(relation.id)));

  std::optional<HeldWatermark> least;
  const auto consider = [&](const RelationPtr& input, int64_t time) {
    if (!least || time < least->time) least = {time, input};
  };
  for (const RelationPtr& input : inputs) {
    if (input->event_time) consider(input, snapshot.state(input->id).stream.status.watermark);
  }
  for (const RelationPtr& input : inputs) {
    if (least && input->is_view()) consider(input, snapshot.state(input->id).match_watermark);
  }
  return least;
}

}  // namespace freshet::introspection
