#pragma once

// The ids under which the patterns of views publish how far they have come. No relation has one.

#include "plan/expr.h"

namespace freshet::planner {

inline constexpr uint32_t kMaxMatchesInView = 32;
inline constexpr RelationId kFirstProgressId = RelationId{1} << 31;
inline constexpr RelationId kMaxViewIdWithMatch = kFirstProgressId / kMaxMatchesInView - 1;

constexpr RelationId progress_id(RelationId view, uint32_t match) {
  return kFirstProgressId + view * kMaxMatchesInView + match;
}
constexpr bool is_progress_id(RelationId id) { return id >= kFirstProgressId; }
constexpr RelationId view_of_progress(RelationId id) { return (id - kFirstProgressId) / kMaxMatchesInView; }

}  // namespace freshet::planner
