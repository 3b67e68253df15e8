#include "planner/patterns/variables.h"

#include <set>
#include <utility>

#include "planner/binder/context.h"
#include "planner/binder/spelling.h"

namespace freshet::planner {
namespace {

using Written = ast::Pattern::Kind;
using Kind = plan::Pattern::Kind;

void check_bounds(const ast::Pattern& repetition) {
  if (repetition.max == 0U) {
    throw error_at(repetition.position, sqlstate::kInvalidParameterValue,
                   "the upper bound of a quantifier must be at least 1");
  }
  if (repetition.max && repetition.min > *repetition.max) {
    throw error_at(repetition.position, sqlstate::kInvalidParameterValue,
                   "the lower bound of a quantifier must not exceed its upper bound");
  }
}

}  // namespace

PatternVariables::PatternVariables(const ast::MatchRecognize& syntax, plan::Match& match)
    : syntax_(syntax), match_(match) {
  match.pattern = convert(syntax.pattern, true);
  for (const ast::MatchRecognize::Subset& subset : syntax.subsets) add_subset(subset);
}

uint32_t PatternVariables::variable(const ast::Identifier& name, std::string_view clause) const {
  if (subsets_.contains(name.text)) {
    throw error_at(name.position, sqlstate::kWrongObjectType, "\"{}\" is a subset, but {} needs a variable of PATTERN",
                   name.text, clause);
  }
  return members(name)[0];
}

std::vector<uint32_t> PatternVariables::members(const ast::Identifier& name) const {
  if (const auto found = variables_.find(name.text); found != variables_.end()) return {found->second};
  if (const auto found = subsets_.find(name.text); found != subsets_.end()) return found->second;
  NearestName nearest(name.text);
  for (const auto& [candidate, _] : variables_) nearest.consider(candidate, "");
  throw error_at(name.position, sqlstate::kUndefinedObject, "pattern variable \"{}\" does not appear in PATTERN",
                 name.text)
      .with_hint(nearest.hint("the variable"));
}

uint32_t PatternVariables::declare(const ast::Pattern& syntax) {
  const auto [entry, is_new] = variables_.emplace(syntax.variable, variables_.size());
  if (variables_.size() > plan::Match::kMaxVariables) {
    throw error_at(syntax.position, sqlstate::kProgramLimitExceeded, "a pattern can have at most {} variables",
                   plan::Match::kMaxVariables);
  }
  if (is_new) match_.variables.push_back({syntax.variable});
  return entry->second;
}

plan::Pattern PatternVariables::convert(const ast::Pattern& syntax, bool is_whole) {
  plan::Pattern result;
  switch (syntax.kind) {
    case Written::Variable:
      return {.kind = Kind::Variable, .variable = declare(syntax)};
    case Written::Start:
      return {.kind = Kind::Start};
    case Written::End:
      return {.kind = Kind::End};
    case Written::Chain:
      return convert_chain(syntax, is_whole);
    case Written::Not:
      throw error_at(syntax.position, sqlstate::kSyntaxError, "NOT in a pattern must follow ->")
          .with_hint("Write A -> NOT D -> B, or end the pattern with A -> NOT D.");
    case Written::Sequence:
      break;
    case Written::Alternation:
      result.kind = Kind::Alternation;
      break;
    case Written::Permutation:
      result.kind = Kind::Permutation;
      break;
    case Written::Exclusion:
      check_may_hide_rows("{- -}", syntax.position);
      result.kind = Kind::Exclusion;
      break;
    case Written::Repetition:
      check_bounds(syntax);
      result = {.kind = Kind::Repetition, .min = syntax.min, .max = syntax.max, .reluctant = syntax.reluctant};
      break;
  }
  for (const ast::Pattern& part : syntax.parts) result.parts.push_back(convert(part));
  return result;
}

plan::Pattern PatternVariables::convert_chain(const ast::Pattern& syntax, bool is_whole) {
  plan::Pattern result;
  std::set<uint32_t> forbidden;
  for (const ast::Pattern& step : syntax.parts) {
    if (!result.parts.empty()) {
      if (step.kind == Written::Not) {
        forbidden.insert(declare(step));
        continue;
      }
      check_may_hide_rows("->", syntax.position);
      result.parts.push_back({.kind = Kind::Gap, .forbidden = {forbidden.begin(), forbidden.end()}});
      forbidden.clear();
    }
    result.parts.push_back(convert(step));
  }
  if (forbidden.empty()) return result;

  const size_t position = syntax.parts.back().position;
  if (!is_whole) {
    throw error_at(position, sqlstate::kSyntaxError, "NOT can end only the whole pattern")
        .with_hint("Inside a group or an alternative, follow it with -> and another step.");
  }
  if (!syntax_.within) {
    throw error_at(position, sqlstate::kSyntaxError, "a pattern that ends in NOT needs WITHIN")
        .with_hint("Say how long to wait, as in PATTERN (A -> NOT B) WITHIN INTERVAL '1' HOUR.");
  }
  match_.absent.assign(forbidden.begin(), forbidden.end());
  return result;
}

void PatternVariables::check_may_hide_rows(std::string_view how, size_t position) const {
  if (syntax_.rows != ast::MatchRecognize::Rows::AllWithUnmatched) return;
  throw error_at(position, sqlstate::kSyntaxError, "{} hides rows, so it cannot be used WITH UNMATCHED ROWS", how);
}

void PatternVariables::add_subset(const ast::MatchRecognize::Subset& subset) {
  if (has(subset.name.text)) {
    throw error_at(subset.name.position, sqlstate::kDuplicateObject, "\"{}\" already names a {}", subset.name.text,
                   subsets_.contains(subset.name.text) ? "subset" : "pattern variable");
  }
  std::set<uint32_t> places;
  for (const ast::Identifier& member : subset.members) places.insert(variable(member, "SUBSET"));
  subsets_[subset.name.text].assign(places.begin(), places.end());
}

}  // namespace freshet::planner
