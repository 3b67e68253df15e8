#pragma once

#include <vector>

#include "executor/patterns/search/stepper.h"

namespace freshet::patterns {

/// What the search has found out about a start.
struct Verdict {
  enum class Kind : uint8_t {
    Open,
    NoMatch,
    Accepted,  ///< The match ends at `stop`.
    Watched,   ///< An attempt was in a trailing NOT when the deadline passed, before the row at `stop`.
    Ended,     ///< An attempt was at a `$` when the input ended, at `stop`.
  };

  Kind kind = Kind::Open;
  Position stop = 0;
};

/// The rows of a match, and the states that took them.
struct Path {
  struct Run {
    Position begin = 0;
    Position end = 0;
    uint32_t state = 0;
  };

  Position begin = 0;
  Position end = 0;
  std::vector<Run> runs;

  /// The run that has this row of the match.
  std::vector<Run>::const_iterator run_at(Position position) const {
    return std::ranges::upper_bound(runs, position, {}, &Run::end);
  }
};

/// The search keeps no history, so that starts can share attempts. This runs one start again to label its rows.
class Tracer {
 public:
  Tracer(const Program& program, Stepper& stepper) : program_(program), stepper_(stepper) {}

  /// To be called when the partition changes.
  void forget() { shared_stop_ = kNoPosition; }

  /// Valid until the next call. For an open verdict, the preferred attempt so far. Throws if that failed in a SELECT.
  const Path& trace(Position start, Verdict verdict);

 private:
  bool rejoins_last_path(Position position) const;
  void set_path(Position start, uint32_t trail, Position end);
  void drop_dead_trails(Attempts& attempts);

  const Program& program_;
  Stepper& stepper_;
  Attempts lists_[2];
  Trails trails_;
  size_t trail_limit_ = 0;
  Path path_;
  std::vector<Path::Run> rest_;
  Position shared_stop_ = kNoPosition;  // The end of `path_`, if a match that ends there too may borrow from it.
};

}  // namespace freshet::patterns
