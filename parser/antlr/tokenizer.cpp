#include "parser/antlr/tokenizer.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/ascii.h"
#include "parser/errors.h"
#include "parser/parser.h"

namespace freshet::syntax {
namespace {

using T = grammar::SqlLexer;

constexpr size_t kMaxOperatorLength = 63;

bool is_any(const Token& token, auto... types) { return ((token.type == static_cast<size_t>(types)) || ...); }

bool opens_row(const Token& token) { return is_any(token, T::OPEN, T::QUERY_OPEN, T::LITERAL_ROWS); }

/// Marks the brackets that hold a query. In `((SELECT 1) + 2)` and `((SELECT 1) UNION ...)` the outer bracket is told
/// only by what follows the inner one, which may be any distance away. Going backwards, that is already known.
void mark_query_brackets(std::vector<Token>& tokens) {
  std::vector<size_t> closings;
  size_t inner_closing = 0;  // Of the opening bracket seen last.
  for (size_t i = tokens.size(); i-- > 0;) {
    if (tokens[i].type == T::CLOSE_BRACKET) closings.push_back(i);
    if (tokens[i].type != T::OPEN) continue;

    const Token& first = tokens[i + 1];
    const bool holds_query =
        is_any(first, T::SELECT, T::WITH) || (first.type == T::VALUES && opens_row(tokens[i + 2])) ||
        (first.type == T::TABLE && !opens_row(tokens[i + 2])) ||
        (first.type == T::QUERY_OPEN &&
         (inner_closing == 0 || is_any(tokens[inner_closing + 1], T::CLOSE_BRACKET, T::UNION, T::INTERSECT, T::EXCEPT,
                                       T::ORDER, T::LIMIT, T::OFFSET, T::FETCH, T::FOR)));
    if (holds_query) tokens[i].type = T::QUERY_OPEN;

    inner_closing = closings.empty() ? 0 : closings.back();
    if (!closings.empty()) closings.pop_back();
  }
}

/// Some words are keywords only after certain others.
size_t type_in_context(const Token& token, const std::vector<Token>& before) {
  if (before.empty()) return token.type;
  if (token.type == T::BETWEEN && is_any(before.back(), T::ROWS, T::RANGE, T::GROUPS)) return T::FRAME_BETWEEN;
  if (token.type == T::IDENTIFIER && before.size() >= 2 && before.back().type == T::STRING &&
      before[before.size() - 2].type == T::INTERVAL) {
    constexpr std::pair<std::string_view, size_t> kPlurals[] = {{"years", T::YEAR},     {"months", T::MONTH},
                                                                {"days", T::DAY},       {"hours", T::HOUR},
                                                                {"minutes", T::MINUTE}, {"seconds", T::SECOND}};
    for (const auto& [plural, type] : kPlurals) {
      if (is_word(token.text, plural)) return type;
    }
  }
  return token.type;
}

/// Follows brackets, to limit their depth and to know where a pattern is and where a row of a VALUES list may start.
class Brackets {
 public:
  bool expects_row() const { return state_ == State::BeforeRow; }
  bool in_pattern() const { return !open_.empty() && open_.back() == Holds::Pattern; }

  void pass(const Token& token) {
    const State before = std::exchange(state_, State::Elsewhere);
    if (is_any(token, T::OPEN, T::OPEN_SQUARE)) {
      if (open_.size() == kMaxNesting) throw too_deep(token.position);
      open_.push_back(before == State::BeforeRow && !in_pattern() ? Holds::Row : contents());
    } else if (is_any(token, T::CLOSE_BRACKET, T::CLOSE_SQUARE) && !open_.empty()) {
      if (open_.back() == Holds::Row) state_ = State::AfterRow;
      open_.pop_back();
    } else if (token.type == T::LITERAL_ROWS) {
      state_ = State::AfterRow;
    } else if ((token.type == T::VALUES && previous_ != T::DOT && previous_ != T::INTO) ||
               (token.type == T::COMMA && before == State::AfterRow)) {
      state_ = State::BeforeRow;
    }
    previous_ = token.type;
  }

 private:
  enum class State { Elsewhere, BeforeRow, AfterRow };
  enum class Holds : uint8_t { Other, Row, MatchRecognize, Pattern };

  /// Of a bracket that opens now.
  Holds contents() const {
    const bool starts_pattern = previous_ == T::PATTERN && !open_.empty() && open_.back() == Holds::MatchRecognize;
    if (starts_pattern || in_pattern()) return Holds::Pattern;
    return previous_ == T::MATCH_RECOGNIZE ? Holds::MatchRecognize : Holds::Other;
  }

  State state_ = State::Elsewhere;
  size_t previous_ = 0;
  std::vector<Holds> open_;
};

void append(Token token, std::vector<Token>& tokens) {
  token.index = tokens.size();
  tokens.push_back(token);
}

}  // namespace

TokenizedStatement Tokenizer::next_statement() {
  TokenizedStatement statement;
  std::vector<Token>& tokens = statement.tokens;
  Brackets brackets;
  do {
    if (!brackets.expects_row() || !take_literal_rows(statement)) {
      Token token = next_token();
      if (brackets.in_pattern()) {
        token = narrow_for_pattern(token);
        if (token.type == T::OPEN && is_word(tokens.back().text, "permute")) tokens.back().type = T::PERMUTE;
      }
      token.type = type_in_context(token, tokens);
      append(token, tokens);
    }
    brackets.pass(tokens.back());
    if (tokens.size() > kMaxTokens + 1) {
      throw Error(sqlstate::kProgramLimitExceeded, fmt::format("statement has more than {} tokens", kMaxTokens))
          .at(tokens.back().position)
          .with_hint("Split the statement, or load its data with COPY.");
    }
  } while (!is_any(tokens.back(), T::SEMICOLON, Token::EOF));

  done_ = tokens.back().type == Token::EOF;
  if (!done_) append({Token::EOF, {}, tokens.back().end()}, tokens);
  mark_query_brackets(tokens);
  return statement;
}

bool Tokenizer::take_literal_rows(TokenizedStatement& statement) {
  LiteralRows run = read_literal_rows(sql_, text_.index(), next_ordinal_);
  if (run.rows.empty()) return false;

  Token token(T::LITERAL_ROWS, sql_.substr(run.begin, run.end - run.begin), run.begin);
  token.ordinal = statement.literal_rows.size();
  append(token, statement.tokens);
  next_ordinal_ = run.next_ordinal;
  text_.seek(run.end);
  statement.literal_rows.push_back(std::move(run));
  return true;
}

Token Tokenizer::next_token() {
  auto lexed = lexer_.nextToken();
  while (lexed->getType() == T::COMMENT_START) {
    const size_t start = lexed->getStartIndex();
    lexed = lexer_.nextToken();
    if (lexed->getType() == Token::EOF && !lexer_.modeStack.empty()) {
      throw error_near("unterminated /* comment", sql_.substr(start), start);
    }
  }
  if (lexed->getType() == Token::EOF) return {Token::EOF, {}, sql_.size()};

  const size_t start = lexed->getStartIndex();
  Token token(lexed->getType(), sql_.substr(start, text_.index() - start), start);
  if (token.type == T::DOLLAR_TAG) {
    const size_t closing = sql_.find(token.text, token.end());
    if (closing == std::string_view::npos)
      throw error_near("unterminated dollar-quoted string", sql_.substr(start), start);
    text_.seek(closing + token.text.size());
    token = {T::STRING, sql_.substr(start, text_.index() - start), start};
  }
  check(token);
  if (is_any(token, T::INTEGER, T::DECIMAL, T::STRING)) token.ordinal = next_ordinal_++;
  return token;
}

/// In a pattern `+?|` is three tokens and `A$` is two. What is cut off is read again, and never starts a literal.
Token Tokenizer::narrow_for_pattern(Token token) {
  constexpr std::pair<std::string_view, size_t> kSymbols[] = {
      {"->", T::ARROW}, {"-", T::MINUS}, {"+", T::PLUS},   {"*", T::STAR},       {"?", T::QUESTION},
      {"|", T::BAR},    {"^", T::CARET}, {"$", T::DOLLAR}, {"{", T::OPEN_BRACE}, {"}", T::CLOSE_BRACE}};
  if (token.type == T::IDENTIFIER && token.text.find('$') == token.text.size() - 1) {
    token.text.remove_suffix(1);
  } else if (is_any(token, T::OTHER_OPERATOR, T::STRAY)) {
    const auto* symbol = std::ranges::find_if(kSymbols, [&](const auto& s) { return token.text.starts_with(s.first); });
    if (symbol != std::end(kSymbols))
      token = {symbol->second, token.text.substr(0, symbol->first.size()), token.position};
  }
  text_.seek(token.end());
  return token;
}

void Tokenizer::check(const Token& token) const {
  const std::string_view rest = sql_.substr(token.position);
  switch (token.type) {
    case T::UNTERMINATED_STRING:
      throw error_near("unterminated quoted string", rest, token.position);
    case T::UNTERMINATED_IDENTIFIER:
      throw error_near("unterminated quoted identifier", rest, token.position);
    case T::QUOTED_IDENTIFIER:
      if (token.text.size() == 2) throw error_near("zero-length delimited identifier", token.text, token.position);
      break;
    case T::TRAILING_JUNK:
      throw error_near(rest[0] == '$' ? "trailing junk after parameter" : "trailing junk after numeric literal",
                       token.text, token.position);
    case T::OTHER_QUOTE:
      throw unsupported(fmt::format("quoting with {}", token.text), "Write '...', or E'...' with backslash escapes.")
          .at(token.position);
    case T::OTHER_OPERATOR:
      if (token.text.size() > kMaxOperatorLength) throw error_near("operator too long", token.text, token.position);
      break;
    case T::PLUS:
    case T::MINUS: {
      // The lexer reads to the end of a run of signs for each of them, so a long run would take quadratic time.
      const std::string_view run = rest.substr(0, kMaxOperatorLength + 1);
      if (run.size() > kMaxOperatorLength && run.find_first_not_of("+-") == run.npos && run.find("--") == run.npos) {
        throw error_near("operator too long", run, token.position);
      }
      break;
    }
    default:
      break;
  }
}

}  // namespace freshet::syntax
