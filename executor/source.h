#pragma once

#include <cstdint>

#include "common/batch.h"

namespace freshet {

/// Where a stream's rows come from, when no client writes them. The engine polls it on a thread of its own and commits
/// each batch before the next poll.
class Source {
 public:
  struct Poll {
    Batch rows;               ///< The fields that the source was opened with. May be empty.
    int64_t wait_micros = 0;  ///< How long the engine may sleep before it polls again.
    bool finished = false;    ///< No more rows will ever come.
  };

  virtual ~Source() = default;

  /// `now` is the clock's time.
  virtual Poll poll(int64_t now, Arena& arena) = 0;
};

}  // namespace freshet
