#include "parser/scanner.h"

#include "common/ascii.h"
#include "parser/spelling.h"

namespace freshet::syntax {
namespace {

bool is_word_start(char c) { return is_letter(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80; }
bool is_tag_part(char c) { return is_word_start(c) || is_digit(c); }
bool is_word_part(char c) { return is_tag_part(c) || c == '$'; }
bool is_in_line(char c) { return c != '\0' && !is_line_break(c); }

}  // namespace

Scanner::Piece Scanner::next() {
  const bool comments_closed = skip_blanks();
  const size_t begin = next_;
  const Kind kind = comments_closed ? scan() : Kind::Invalid;
  return {kind, sql_.substr(begin, next_ - begin), begin};
}

void Scanner::skip_while(bool (*test)(char)) {
  while (test(peek())) ++next_;
}

bool Scanner::skip_blanks() {
  for (;;) {
    skip_while(is_space);
    if (peek() == '-' && peek(1) == '-') {
      skip_while(is_in_line);
    } else if (peek() == '/' && peek(1) == '*') {
      if (!skip_block_comment()) return false;
    } else {
      return true;
    }
  }
}

bool Scanner::skip_block_comment() {
  for (size_t depth = 0; next_ < sql_.size();) {
    if (peek() == '/' && peek(1) == '*') {
      next_ += 2;
      ++depth;
    } else if (peek() == '*' && peek(1) == '/') {
      next_ += 2;
      if (--depth == 0) return true;
    } else {
      ++next_;
    }
  }
  return false;
}

Scanner::Kind Scanner::scan() {
  if (next_ == sql_.size()) return Kind::End;
  const char first = peek();
  if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return scan_number();
  if (is_word_start(first)) return scan_word();
  if (first == '\'') return scan_string(false);
  if (first == '"') return scan_quoted_name();
  if (first == '$') return scan_dollar();
  ++next_;
  return Kind::Symbol;
}

Scanner::Kind Scanner::scan_word() {
  const char first = to_lower(peek());
  ++next_;
  if (peek() == '\'' && first == 'e') return scan_string(true);
  if (peek() == '\'' && (first == 'b' || first == 'n' || first == 'x')) return Kind::Invalid;
  if (peek() == '&' && first == 'u' && (peek(1) == '\'' || peek(1) == '"')) return Kind::Invalid;
  skip_while(is_word_part);
  return Kind::Word;
}

Scanner::Kind Scanner::scan_number() {
  Kind kind = Kind::Integer;
  skip_while(is_digit);
  if (peek() == '.') {
    kind = Kind::Decimal;
    ++next_;
    skip_while(is_digit);
  }
  if (to_lower(peek()) == 'e') {
    const size_t first_digit = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (is_digit(peek(first_digit))) {
      kind = Kind::Decimal;
      next_ += first_digit;
      skip_while(is_digit);
    }
  }
  return is_word_start(peek()) ? Kind::Invalid : kind;
}

Scanner::Kind Scanner::scan_string(bool escapes) {
  for (++next_; next_ < sql_.size();) {
    const char c = sql_[next_++];
    if (c == '\\' && escapes && next_ < sql_.size()) {
      ++next_;
    } else if (c == '\'') {
      const size_t reopening = peek() == '\'' ? next_ : find_continuation(sql_, next_);
      if (reopening == std::string_view::npos) return Kind::String;
      next_ = reopening + 1;
    }
  }
  return Kind::Invalid;
}

Scanner::Kind Scanner::scan_quoted_name() {
  const size_t begin = next_;
  while (peek() == '"') {
    const size_t closing = sql_.find('"', next_ + 1);
    if (closing == std::string_view::npos) return Kind::Invalid;
    next_ = closing + 1;
  }
  return next_ - begin == 2 ? Kind::Invalid : Kind::QuotedName;
}

Scanner::Kind Scanner::scan_dollar() {
  const size_t begin = next_++;
  if (is_digit(peek())) {
    skip_while(is_digit);
    return is_word_start(peek()) ? Kind::Invalid : Kind::Parameter;
  }
  skip_while(is_tag_part);
  if (peek() != '$') {
    next_ = begin + 1;
    return Kind::Symbol;
  }
  const std::string_view tag = sql_.substr(begin, ++next_ - begin);
  const size_t closing = sql_.find(tag, next_);
  if (closing == std::string_view::npos) return Kind::Invalid;
  next_ = closing + tag.size();
  return Kind::String;
}

}  // namespace freshet::syntax
