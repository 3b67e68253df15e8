#include <fmt/format.h>

#include <algorithm>

#include "plan/pattern.h"

namespace freshet::plan {
namespace {

/// From the loosest to the tightest.
enum class Binding : uint8_t { Alternation, Gap, Sequence, Repetition, Primary };

bool is_gap(const Pattern& pattern) { return pattern.kind == Pattern::Kind::Gap; }

Binding binding_of(const Pattern& pattern) {
  if (pattern.kind == Pattern::Kind::Alternation) return Binding::Alternation;
  if (pattern.kind == Pattern::Kind::Repetition) return Binding::Repetition;
  if (pattern.kind != Pattern::Kind::Sequence || pattern.parts.empty()) return Binding::Primary;
  return std::ranges::any_of(pattern.parts, is_gap) ? Binding::Gap : Binding::Sequence;
}

std::string names(const Match& match, const std::vector<uint32_t>& variables, std::string_view before_each) {
  std::string text;
  for (const uint32_t variable : variables) (text += before_each) += match.variables[variable].name;
  return text;
}

std::string quantifier(const Pattern& pattern) {
  if (!pattern.max) return pattern.min == 0 ? "*" : pattern.min == 1 ? "+" : fmt::format("{{{},}}", pattern.min);
  if (pattern.min == *pattern.max) return fmt::format("{{{}}}", pattern.min);
  return *pattern.max == 1 ? "?" : fmt::format("{{{},{}}}", pattern.min, *pattern.max);
}

std::string spell(const Match& match, const Pattern& pattern, Binding least) {
  if (binding_of(pattern) < least) return "(" + spell(match, pattern, Binding::Alternation) + ")";
  const auto parts = [&](std::string_view separator, Binding binding) {
    std::string text;
    for (const Pattern& part : pattern.parts) {
      if (!text.empty()) text += separator;
      text += spell(match, part, binding);
    }
    return text;
  };
  switch (pattern.kind) {
    case Pattern::Kind::Sequence:
      return pattern.parts.empty() ? "()" : parts(" ", Binding::Gap);
    case Pattern::Kind::Variable:
      return match.variables[pattern.variable].name;
    case Pattern::Kind::Alternation:
      return parts(" | ", Binding::Alternation);
    case Pattern::Kind::Permutation:
      return "PERMUTE(" + parts(", ", Binding::Alternation) + ")";
    case Pattern::Kind::Repetition:
      return parts("", Binding::Primary) + quantifier(pattern) + (pattern.reluctant ? "?" : "");
    case Pattern::Kind::Exclusion:
      return "{- " + parts("", Binding::Alternation) + " -}";
    case Pattern::Kind::Gap:
      return (names(match, pattern.forbidden, " -> NOT ") + " ->").substr(1);
    case Pattern::Kind::Start:
      return "^";
    case Pattern::Kind::End:
      break;
  }
  return "$";
}

std::string describe(const Match& match, const Automaton::State& state) {
  using enum Automaton::State::Kind;
  const std::string unless = names(match, state.forbidden, ", not ");
  switch (state.kind) {
    case Take:
      return fmt::format("take {}{}, then {}", match.variables[state.variable].name,
                         state.excluded ? " (excluded)" : "", state.next);
    case Skip:
      return fmt::format("skip a row{}, then {}", unless, state.next);
    case Split:
      return fmt::format("try {}, else {}", state.next, state.other);
    case Start:
      return fmt::format("at the start, {}", state.next);
    case End:
      return fmt::format("at the end, {}", state.next);
    case Watch:
      return fmt::format("skip rows{}, and accept at the deadline", unless);
    case Accept:
      break;
  }
  return "accept";
}

}  // namespace

std::string pattern_text(const Match& match) {
  return spell(match, match.pattern, match.absent.empty() ? Binding::Alternation : Binding::Gap) +
         names(match, match.absent, " -> NOT ");
}

std::vector<std::string> automaton_text(const Match& match) {
  constexpr size_t kMaxLines = 100;
  const Automaton automaton = compile_pattern(match);
  std::vector<std::string> lines;
  for (size_t i = 0; i < std::min(automaton.states.size(), kMaxLines); ++i) {
    lines.push_back(fmt::format("{}: {}", i, describe(match, automaton.states[i])));
  }
  if (automaton.states.size() > kMaxLines)
    lines.push_back(fmt::format("and {} more", automaton.states.size() - kMaxLines));
  return lines;
}

}  // namespace freshet::plan
