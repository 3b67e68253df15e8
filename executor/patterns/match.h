#pragma once

#include <memory>

#include "executor/operator.h"
#include "executor/patterns/match_snapshot.h"
#include "plan/pattern.h"

namespace freshet {

/// The table that MATCH_RECOGNIZE adds to FlowContext::state. All calls come between epochs.
class MatchState : public StateTable {
 public:
  /// Takes constant time.
  virtual MatchSnapshot snapshot() const = 0;

  /// The keys that have an undecided match. Takes constant time.
  virtual int64_t waiting_keys() const = 0;

  /// Publishes the result's progress, as finishing `step` does. For use after load().
  virtual void publish(const Step& step) const = 0;
};

/// The operator of a plan::Match.
std::unique_ptr<Operator> make_match(FlowContext& context, const plan::Node& node, Receiver& next);

}  // namespace freshet
