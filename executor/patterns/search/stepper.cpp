#include "executor/patterns/search/stepper.h"

namespace freshet::patterns {

using Kind = Program::State::Kind;

Stepper::Stepper(const Program& program, Audience& audience)
    : program_(program),
      audience_(audience),
      conditions_(program),
      memory_(conditions_.blank()),
      visited_(program.states.size()) {
  for (Opening* opening : {&at_start_, &elsewhere_}) {
    begin_list();
    if (spread(0, 0, opening == &at_start_, opening->attempts)) opening->cut.kind = Cut::Kind::Accepted;
  }
}

Cut Stepper::step(Position position, std::span<const Attempt> from, Attempts& to, Trails* trails) {
  constexpr size_t kAttemptsBetweenChecks = 1 << 16;
  if ((unchecked_ += from.size()) > kAttemptsBetweenChecks) {
    unchecked_ = 0;
    audience_.check_cancelled();
  }
  begin_list();
  first_trail_ = 0;
  failure_.reset();
  for (const Attempt& attempt : from) {
    const Truth truth = take(position, attempt);
    if (truth == Truth::False) continue;
    if (truth != Truth::True) return {truth == Truth::Failed ? Cut::Kind::Failed : Cut::Kind::Unknown};

    uint32_t trail = attempt.trail;
    if (trails != nullptr) {
      if (trail == 0 || (*trails)[trail].state != attempt.state) {
        trails->push_back({position, attempt.state, trail});
        trail = static_cast<uint32_t>(trails->size() - 1);
      }
      if (first_trail_ == 0) first_trail_ = trail;
    }
    const bool accepted = spread(program_.states[attempt.state].next, trail, false, to);
    if (to.size() > program_.plan.max_attempts) return {Cut::Kind::TooMany};
    if (accepted) return {Cut::Kind::Accepted, trail};
  }
  return {};
}

Truth Stepper::take(Position position, const Attempt& attempt) {
  const Program::State& state = program_.states[attempt.state];
  if (state.kind == Kind::End) return Truth::False;
  for (const Label variable : state.forbidden) {
    const Truth truth = noted(conditions_.take(position, variable, attempt.memory, 0, memory_));
    if (truth != Truth::False) return truth == Truth::True ? Truth::False : truth;
  }
  const Label label = program_.label(attempt.state);
  return noted(conditions_.take(position, label, attempt.memory, program_.live[state.next], memory_));
}

Truth Stepper::noted(Truth truth) {
  if (truth != Truth::Failed) return truth;
  if (!failure_) failure_ = conditions_.failure();
  return program_.plain_select ? Truth::Failed : Truth::False;
}

void Stepper::begin_list() {
  list_stamp_ = ++stamp_;
  finder_.clear();
}

/// Adds an attempt for each state that `entry` leads to without a row. True if it leads to a match.
bool Stepper::spread(uint32_t entry, uint32_t trail, bool at_start, Attempts& to) {
  ++stamp_;
  stack_.clear();
  for (uint32_t index = entry;;) {
    const Program::State& state = program_.states[index];
    const uint64_t stamp = program_.live[index] == 0 ? list_stamp_ : stamp_;
    if (std::exchange(visited_[index], stamp) != stamp) {
      if (state.kind == Kind::Accept) return true;
      if (state.kind == Kind::Split) stack_.push_back(state.other);
      if (state.kind == Kind::Split || (state.kind == Kind::Start && at_start)) {
        index = state.next;
        continue;
      }
      if (state.kind != Kind::Start && (state.kind != Kind::End || program_.can_end[index])) add(index, trail, to);
    }
    if (stack_.empty()) return false;
    index = stack_.back();
    stack_.pop_back();
  }
}

void Stepper::add(uint32_t state, uint32_t trail, Attempts& to) {
  const uint32_t index = to.size();
  Attempt& attempt = to.add(conditions_.blank());
  attempt.state = state;
  attempt.trail = trail;
  const RegisterSet live = program_.live[state];
  if (live == 0) return;
  attempt.memory.set(memory_);
  const uint32_t found = finder_.find_or_add(
      index, [&](uint32_t i) { return conditions_.hash(to[i].state, to[i].memory, program_.live[to[i].state]); },
      [&](uint32_t i) { return to[i].state == state && conditions_.same(to[i].memory, memory_, live); });
  if (found != index) to.truncate(index);
}

}  // namespace freshet::patterns
