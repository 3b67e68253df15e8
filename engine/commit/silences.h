#pragma once

#include <map>
#include <set>

#include "engine/commit/live_state.h"

namespace freshet {

/// How long each relation with an event time has gone without a write. It is not stored, since downtime is not
/// silence: only the watermarks that follow from it are logged.
class Silences {
 public:
  explicit Silences(int64_t started) : started_(started) {}

  void note_write(RelationId stream, int64_t now) { silences_[stream] = {now, now}; }

  /// Writes that move the watermark of each idle relation by as much of its silence as has not moved it yet.
  /// Those in `backlog` have writes waiting. One with a connector is silent only while it is among `caught_up`.
  std::vector<Write> take_advances(const LiveState& state, int64_t now, const std::set<RelationId>& backlog,
                                   const std::set<RelationId>& caught_up);

 private:
  struct Silence {
    int64_t since;
    int64_t counted_until;
  };

  int64_t started_;
  std::map<RelationId, Silence> silences_;
};

}  // namespace freshet
