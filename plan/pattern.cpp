#include "plan/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <numeric>

namespace freshet::plan {
namespace {

using State = Automaton::State;

Error too_large() {
  return Error(sqlstate::kProgramLimitExceeded, fmt::format("pattern needs more than {} states", Automaton::kMaxStates))
      .with_hint("Use smaller bounds in quantifiers, such as A+ with COUNT(A.*) in DEFINE, or a shorter PERMUTE.");
}

/// Builds from the end of the pattern: each method takes the state that follows and returns the one to enter.
class Builder {
 public:
  Automaton build(const Match& match) {
    const uint32_t last =
        add({.kind = match.absent.empty() ? State::Kind::Accept : State::Kind::Watch, .forbidden = match.absent});
    return renumbered(build(match.pattern, last, false));
  }

 private:
  uint32_t add(State state) {
    if (states_.size() == Automaton::kMaxStates) throw too_large();
    states_.push_back(std::move(state));
    return static_cast<uint32_t>(states_.size() - 1);
  }

  static State split(uint32_t first, uint32_t second, bool swapped = false) {
    return {.kind = State::Kind::Split, .next = swapped ? second : first, .other = swapped ? first : second};
  }

  uint32_t build(const Pattern& pattern, uint32_t next, bool excluded) {
    if (++visits_ > kMaxVisits) throw too_large();
    const auto& parts = pattern.parts;
    switch (pattern.kind) {
      case Pattern::Kind::Sequence:
        for (size_t i = parts.size(); i-- > 0;) next = build(parts[i], next, excluded);
        return next;
      case Pattern::Kind::Variable:
        return add({.kind = State::Kind::Take, .next = next, .variable = pattern.variable, .excluded = excluded});
      case Pattern::Kind::Alternation: {
        std::vector<uint32_t> entries;
        for (const Pattern& part : parts) entries.push_back(build(part, next, excluded));
        return choice(entries);
      }
      case Pattern::Kind::Permutation:
        return std::ranges::all_of(parts, [](const Pattern& part) { return part.kind == Pattern::Kind::Variable; })
                   ? permute_by_subsets(parts, next, excluded)
                   : permute_by_orders(parts, next, excluded);
      case Pattern::Kind::Repetition:
        return repeat(pattern.min, pattern.max, pattern.reluctant, next,
                      [&](uint32_t then) { return build(parts.front(), then, excluded); });
      case Pattern::Kind::Exclusion:
        return build(parts.front(), next, true);
      case Pattern::Kind::Gap:
        return repeat(0, std::nullopt, true, next, [&](uint32_t then) {
          return add({.kind = State::Kind::Skip, .next = then, .excluded = true, .forbidden = pattern.forbidden});
        });
      case Pattern::Kind::Start:
        return add({.kind = State::Kind::Start, .next = next});
      case Pattern::Kind::End:
        break;
    }
    return add({.kind = State::Kind::End, .next = next});
  }

  uint32_t choice(const std::vector<uint32_t>& entries) {
    uint32_t entry = entries.back();
    for (size_t i = entries.size() - 1; i-- > 0;) entry = add(split(entries[i], entry));
    return entry;
  }

  uint32_t repeat(uint32_t min, std::optional<uint32_t> max, bool reluctant, uint32_t next, const auto& body) {
    uint32_t entry = next;
    if (max) {
      for (uint32_t round = min; round < *max; ++round) entry = add(split(body(entry), next, reluctant));
    } else {
      const uint32_t again = add({});
      entry = body(again);
      states_[again] = split(entry, next, reluctant);
      if (min == 0) return add(split(entry, next, reluctant));
      --min;
    }
    for (; min > 0; --min) entry = body(entry);
    return entry;
  }

  /// A single variable matches in one way, so all orders that have the same parts left can share their states.
  uint32_t permute_by_subsets(const std::vector<Pattern>& parts, uint32_t next, bool excluded) {
    if (parts.size() >= static_cast<size_t>(std::bit_width(Automaton::kMaxStates))) throw too_large();
    std::vector<uint32_t> with_left(size_t{1} << parts.size(), next);
    for (size_t left = 1; left < with_left.size(); ++left) {
      std::vector<uint32_t> entries;
      for (size_t i = 0; i < parts.size(); ++i) {
        if ((left >> i & 1) != 0) entries.push_back(build(parts[i], with_left[left ^ size_t{1} << i], excluded));
      }
      with_left[left] = choice(entries);
    }
    return with_left.back();
  }

  uint32_t permute_by_orders(const std::vector<Pattern>& parts, uint32_t next, bool excluded) {
    std::vector<size_t> order(parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<uint32_t> entries;
    do {
      uint32_t entry = next;
      for (size_t i = order.size(); i-- > 0;) entry = build(parts[order[i]], entry, excluded);
      entries.push_back(entry);
    } while (std::ranges::next_permutation(order).found);
    return choice(entries);
  }

  /// Numbers the states as a reader meets them.
  Automaton renumbered(uint32_t entry) {
    constexpr uint32_t kUnseen = std::numeric_limits<uint32_t>::max();
    std::vector<uint32_t> numbers(states_.size(), kUnseen);
    Automaton automaton;
    for (std::vector<uint32_t> stack{entry}; !stack.empty();) {
      const uint32_t index = stack.back();
      stack.pop_back();
      if (numbers[index] != kUnseen) continue;
      numbers[index] = static_cast<uint32_t>(automaton.states.size());
      const State& state = automaton.states.emplace_back(std::move(states_[index]));
      if (state.kind == State::Kind::Split) stack.push_back(state.other);
      stack.push_back(state.next);
    }
    for (State& state : automaton.states) {
      state.next = numbers[state.next];
      state.other = numbers[state.other];
    }
    return automaton;
  }

  /// Repetitions of the empty pattern take time but add no states.
  static constexpr size_t kMaxVisits = 20 * Automaton::kMaxStates;

  std::vector<State> states_;  // The first is the last of the pattern, and its own `next`.
  size_t visits_ = 0;
};

void check_limit(int64_t amount, int64_t limit, std::string_view what) {
  if (amount <= limit) return;
  throw Error(sqlstate::kProgramLimitExceeded, fmt::format("{} must not be more than {}", what, limit));
}

void check_limits(const Match& match) {
  check_limit(std::ssize(match.variables), Match::kMaxVariables, "the number of pattern variables");
  for (const Slot& slot : match.slots) {
    check_limit(std::abs(int64_t{slot.shift}), match.max_rows, "the offset of PREV or NEXT");
  }
  for (const Match::Variable& variable : match.variables) {
    if (!variable.condition) continue;
    walk(*variable.condition, [&](const Expr& expr) {
      if (expr.kind != Expr::Kind::Column) return;
      const Slot& slot = match.slots[expr.index];
      if (!slot.first) check_limit(slot.offset, Match::kMaxRemembered, "the offset of LAST in DEFINE");
      if (slot.kind != Slot::Kind::Classifier) return;
      check_limit(std::abs(int64_t{slot.shift}), Match::kMaxRemembered, "the offset of a CLASSIFIER in DEFINE");
    });
  }
}

}  // namespace

Automaton compile_pattern(const Match& match) {
  check_limits(match);
  return Builder().build(match);
}

}  // namespace freshet::plan
