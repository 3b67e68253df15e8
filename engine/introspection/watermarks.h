#pragma once

#include <optional>

#include "executor/snapshot.h"

namespace freshet::introspection {

/// How far event time has come in a relation, and what keeps it from going further.
struct HeldWatermark {
  int64_t time = 0;
  RelationPtr holder;  ///< A relation with event time, or a view with a partial match.
};

/// Nothing if neither it nor any input has event time.
std::optional<HeldWatermark> watermark_of(const Relation& relation, const Snapshot& snapshot);

}  // namespace freshet::introspection
