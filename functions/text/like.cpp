#include "functions/builtins.h"
#include "functions/failures.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

/// Bounds the one case that is not linear: a long piece after a % that nearly matches in very many places.
constexpr size_t kMaxRematchedBytes = size_t{1} << 26;

/// Only the latest % is ever tried again: whatever an earlier one might take, the latest can take as well.
class LikeMatcher {
 public:
  LikeMatcher(CallContext& context, Text escape) : context_(context), escape_(escape) {}

  Result<bool> match(Text text, Text pattern) {
    Step step = match_piece(text, pattern);
    while (step == Step::ReachedPercent) step = find_piece(text, pattern);
    if (step == Step::Failed) return Outcome::Failed;
    return step == Step::Matched;
  }

 private:
  enum class Step : uint8_t { Matched, ReachedPercent, Differed, RanOutOfText, Failed };

  bool at_escape(Text pattern) const {
    return !escape_.empty() && pattern[0] == escape_[0] && pattern.starts_with(escape_);
  }

  /// Matches up to the next % or the end, and moves both arguments past what matched.
  Step match_piece(Text& text, Text& pattern) {
    while (!pattern.empty()) {
      const bool escaped = at_escape(pattern);
      if (!escaped && pattern[0] == '%') {
        pattern.remove_prefix(1);
        return Step::ReachedPercent;
      }
      if (text.empty()) return Step::RanOutOfText;
      if (escaped) pattern.remove_prefix(escape_.size());
      if (pattern.empty()) {
        fail(context_, sqlstate::kInvalidEscapeSequence, "LIKE pattern must not end with escape character");
        return Step::Failed;
      }
      const bool any = !escaped && pattern[0] == '_';
      if (!any && pattern[0] != text[0]) return Step::Differed;
      const Text character = first_character(text);
      if (!any && character.size() > 1 && !pattern.starts_with(character)) return Step::Differed;
      pattern.remove_prefix(any ? 1 : character.size());
      text.remove_prefix(character.size());
    }
    return text.empty() ? Step::Matched : Step::Differed;
  }

  /// The same after a %, at the first place where the piece matches.
  Step find_piece(Text& text, Text& pattern) {
    const Text literal = leading_literal(pattern);
    if (literal.size() == pattern.size()) return text.ends_with(literal) ? Step::Matched : Step::Differed;
    for (Text rest = text;; rest.remove_prefix(first_character(rest).size())) {
      const size_t at = find_text(rest, literal);
      if (at == Text::npos) return Step::Differed;
      rest.remove_prefix(at);
      text = rest.substr(literal.size());
      Text remaining = pattern.substr(literal.size());
      const Step step = match_piece(text, remaining);
      if (step != Step::Differed) {
        pattern = remaining;
        return step;
      }
      if (!charge(rest.size() - text.size())) return Step::Failed;
    }
  }

  Text leading_literal(Text pattern) const {
    size_t size = 0;
    while (size < pattern.size() && pattern[size] != '%' && pattern[size] != '_' && !at_escape(pattern.substr(size))) {
      ++size;
    }
    return pattern.substr(0, size);
  }

  /// Short attempts are free, since together they take linear time.
  bool charge(size_t bytes) {
    constexpr size_t kFreeBytes = 16;
    rematched_ += bytes - std::min(bytes, kFreeBytes);
    if (rematched_ <= kMaxRematchedBytes) return true;
    fail(context_, sqlstate::kProgramLimitExceeded, "LIKE pattern is too costly to match against this text");
    return false;
  }

  CallContext& context_;
  Text escape_;
  size_t rematched_ = 0;
};

Outcome check_escape(CallContext& context, Text escape) {
  if (escape.empty() || first_character(escape).size() == escape.size()) return Outcome::Value;
  return context.fail(Error(sqlstate::kInvalidEscapeSequence, "invalid escape string")
                          .with_hint("Escape string must be empty or one character."));
}

Result<bool> like_with_escape(CallContext& context, Text text, Text pattern, Text escape) {
  if (check_escape(context, escape) == Outcome::Failed) return Outcome::Failed;
  return LikeMatcher(context, escape).match(text, pattern);
}

/// The pattern with a backslash as its escape, so that changing its case neither makes nor unmakes an escape.
Result<Text> with_backslash_escapes(CallContext& context, Text pattern, Text escape) {
  const auto [room, outcome] = allocate_text(context, 2 * pattern.size());
  if (outcome == Outcome::Failed) return outcome;
  char* out = room;
  for (bool escaped = false; !pattern.empty();) {
    const Text character = first_character(pattern);
    pattern.remove_prefix(character.size());
    const bool escapes = !escaped && character == escape;
    if (escapes || (!escaped && character == "\\")) *out++ = '\\';
    if (!escapes) out = std::ranges::copy(character, out).out;
    escaped = escapes;
  }
  return Text(room, out);
}

Result<bool> like(CallContext& context, Text text, Text pattern) {
  return LikeMatcher(context, "\\").match(text, pattern);
}

Result<bool> ilike(CallContext& context, Text text, Text pattern) {
  const Result<Text> lower_text = change_case(context, text, LetterCase::Lower);
  if (lower_text.failed()) return Outcome::Failed;
  const Result<Text> lower_pattern = change_case(context, pattern, LetterCase::Lower);
  return lower_pattern.failed() ? Outcome::Failed : like(context, lower_text.value, lower_pattern.value);
}

Result<bool> ilike_with_escape(CallContext& context, Text text, Text pattern, Text escape) {
  if (check_escape(context, escape) == Outcome::Failed) return Outcome::Failed;
  const Result<Text> rewritten = with_backslash_escapes(context, pattern, escape);
  return rewritten.failed() ? Outcome::Failed : ilike(context, text, rewritten.value);
}

}  // namespace

void register_like(Registry& registry) {
  registry.add<like>("~~");
  registry.add<like_with_escape>("~~");
  registry.add<ilike>("~~*");
  registry.add<ilike_with_escape>("~~*");
}

}  // namespace freshet::functions
