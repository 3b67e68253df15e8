#pragma once

#include <cstdint>
#include <optional>

#include "plan/node.h"

namespace freshet::plan {

/// How far from a row its results may look, in one direction: the furthest of these three.
struct Extent {
  int64_t rows = 0;
  std::optional<int64_t> groups;  ///< 0 is the row's own peers.
  std::optional<int64_t> time;
};

/// What the calls of a Window node read around a row.
struct Reach {
  Extent back;
  Extent ahead;
  Extent near;           ///< `back`, but for the starts of frames that slide.
  bool carries = false;  ///< A call also needs a summary of the rows beyond `back`.

  /// Whether something is kept of a partition however long it has been silent.
  bool outlasts_time() const {
    return carries || back.rows > 0 || ahead.rows > 0 || back.groups > 0 || ahead.groups > 0;
  }
};

/// Nothing if a call may need any row of the partition.
std::optional<Reach> reach_of(const Node& node);

/// Whether a call's frames all start at the start of the partition.
bool is_running(const WindowCall& call);

/// Whether a call's frames start an offset before their rows, and a summary can stand for the middle of one.
bool slides(const WindowCall& call);

}  // namespace freshet::plan
