#include "executor/patterns/search/tracer.h"

#include <algorithm>

namespace freshet::patterns {
namespace {

using Kind = Program::State::Kind;

constexpr size_t kFewTrails = 1 << 16;

}  // namespace

const Path& Tracer::trace(Position start, Verdict verdict) {
  const bool accepted = verdict.kind == Verdict::Kind::Accepted;
  const bool may_rejoin = accepted && shared_stop_ == verdict.stop;
  shared_stop_ = accepted && !program_.defined_by_number ? verdict.stop : kNoPosition;
  trails_.assign(1, {});
  trail_limit_ = kFewTrails;

  std::span<const Attempt> attempts = stepper_.opening(start).attempts.all();
  const auto kind_of = [&](const Attempt& attempt) { return program_.states[attempt.state].kind; };
  Cut cut;
  Position position = start;
  for (; position < verdict.stop; ++position) {
    // The last attempt left must be the one that lasted until the deadline.
    if (verdict.kind == Verdict::Kind::Watched && attempts.size() == 1 && kind_of(attempts[0]) == Kind::Watch) break;
    Attempts& next = lists_[position & 1];
    next.truncate(0);
    cut = stepper_.step(position, attempts, next, &trails_);
    attempts = next.all();
    if (may_rejoin && rejoins_last_path(position)) {
      rest_.assign(path_.run_at(position), path_.runs.cend());
      set_path(start, stepper_.first_trail(), rest_.front().end);
      path_.runs.insert(path_.runs.end(), rest_.begin() + 1, rest_.end());
      path_.end = verdict.stop;
      return path_;
    }
    if (trails_.size() > trail_limit_ && position + 1 < verdict.stop) drop_dead_trails(next);
  }

  if (accepted && cut.kind == Cut::Kind::Failed) throw Error(*stepper_.failure());
  const auto winner = std::ranges::find_if(attempts, [&](const Attempt& attempt) {
    return verdict.kind == Verdict::Kind::Open ||
           kind_of(attempt) == (verdict.kind == Verdict::Kind::Watched ? Kind::Watch : Kind::End);
  });
  set_path(start, accepted || winner == attempts.end() ? cut.trail : winner->trail, position);
  return path_;
}

/// If the preferred attempt is now where the last path was, and remembers nothing, it goes on in the same way. This
/// keeps many overlapping matches with one end from taking quadratic time.
bool Tracer::rejoins_last_path(Position position) const {
  if (stepper_.first_trail() == 0 || position < path_.begin) return false;
  const uint32_t state = trails_[stepper_.first_trail()].state;
  return program_.live[program_.states[state].next] == 0 && path_.run_at(position)->state == state;
}

void Tracer::set_path(Position start, uint32_t trail, Position end) {
  path_.begin = start;
  path_.end = end;
  path_.runs.clear();
  for (; trail != 0; trail = trails_[trail].parent) {
    const TrailNode& node = trails_[trail];
    if (program_.states[node.state].kind == Kind::Watch) {
      path_.end = node.begin;
    } else {
      path_.runs.push_back({node.begin, end, node.state});
    }
    end = node.begin;
  }
  std::ranges::reverse(path_.runs);
}

void Tracer::drop_dead_trails(Attempts& attempts) {
  std::vector<uint32_t> moved(trails_.size());
  for (const Attempt& attempt : attempts.all()) {
    for (uint32_t i = attempt.trail; i != 0 && moved[i] == 0; i = trails_[i].parent) moved[i] = 1;
  }
  uint32_t kept = 1;
  for (uint32_t i = 1; i < trails_.size(); ++i) {
    if (moved[i] == 0) continue;
    trails_[kept] = {trails_[i].begin, trails_[i].state, moved[trails_[i].parent]};
    moved[i] = kept++;
  }
  trails_.resize(kept);
  trail_limit_ = 2 * size_t{kept} + kFewTrails;
  for (uint32_t i = 0; i < attempts.size(); ++i) attempts[i].trail = moved[attempts[i].trail];
}

}  // namespace freshet::patterns
