#include "parser/errors.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/ascii.h"
#include "common/utf8.h"
#include "parser/parser.h"
#include "parser/refusals.h"

namespace freshet::syntax {
namespace {

constexpr size_t kMaxQuotedCharacters = 200;

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

bool is_one_of(std::string_view token, std::string_view choices) {
  while (!choices.empty()) {
    if (is_word(token, take_until(choices, '|'))) return true;
  }
  return false;
}

struct Match {
  size_t length = 0;
  std::string words;  ///< Those that the pattern names, in upper case.
};

std::optional<Match> match(std::string_view pattern, std::span<const Spelled> tokens) {
  Match result;
  while (!pattern.empty()) {
    if (result.length == tokens.size()) return std::nullopt;
    const std::string_view token = tokens[result.length++].text;
    const std::string_view choices = take_until(pattern, ' ');
    if (choices == "_") continue;
    if (!is_one_of(token, choices)) return std::nullopt;
    if (choices == "(") continue;
    if (!result.words.empty()) result.words += ' ';
    for (const char c : token) result.words += to_upper(c);
  }
  return result;
}

std::optional<Error> apply(const Refusal& refusal, std::span<const Spelled> tokens, size_t culprit) {
  const auto refuse = [&](const Match& found, size_t first) {
    return unsupported(refusal.what.empty() ? found.words : refusal.what, std::string(refusal.hint))
        .at(tokens[first].position);
  };
  const auto statement = match(refusal.statement, tokens);
  if (!statement) return std::nullopt;
  if (refusal.phrase.empty()) return refuse(*statement, 0);

  const size_t reach = std::min<size_t>(culprit, std::ranges::count(refusal.phrase, ' '));
  for (size_t first = culprit - reach; first <= culprit; ++first) {
    if (const auto phrase = match(refusal.phrase, tokens.subspan(first))) return refuse(*phrase, first);
  }
  return std::nullopt;
}

}  // namespace

Error error_near(std::string_view problem, std::string_view text, size_t position) {
  return Error(sqlstate::kSyntaxError, text.empty() ? fmt::format("{} at end of input", problem)
                                                    : fmt::format("{} at or near \"{}\"", problem,
                                                                  first_characters(text, kMaxQuotedCharacters)))
      .at(position);
}

void remove_quotation(Error& error) {
  for (const std::string_view lead : {" at or near \"", ": 0x"}) {
    error.message.resize(std::min(error.message.find(lead), error.message.size()));
  }
}

Error too_deep(size_t position) {
  return Error(sqlstate::kStatementTooComplex, fmt::format("statement is nested more than {} levels deep", kMaxNesting))
      .at(position)
      .with_hint("Each bracket, operator, join and set operation is a level, but a chain of ANDs or ORs is only one.");
}

Error explain_rejection(std::span<const Spelled> tokens, size_t culprit) {
  for (const Refusal& refusal : refusals()) {
    if (auto error = apply(refusal, tokens, culprit)) return std::move(*error);
  }
  return error_near("syntax error", tokens[culprit].text, tokens[culprit].position);
}

}  // namespace freshet::syntax
