#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace freshet::syntax {

/// Cuts SQL text just finely enough to find its literals, far faster than the lexer of grammar/SqlLexer.g4, with
/// which it must agree. Skips white space and comments.
class Scanner {
 public:
  /// A Symbol is one character. Invalid is whatever the lexer refuses, and ends the scan.
  enum class Kind : uint8_t { Word, QuotedName, Integer, Decimal, String, Parameter, Symbol, Invalid, End };

  struct Piece {
    Kind kind = Kind::End;
    std::string_view text;
    size_t position = 0;

    bool is(char symbol) const { return kind == Kind::Symbol && text[0] == symbol; }
    size_t end() const { return position + text.size(); }
  };

  explicit Scanner(std::string_view sql, size_t position = 0) : sql_(sql), next_(position) {}

  Piece next();

 private:
  char peek(size_t ahead = 0) const { return next_ + ahead < sql_.size() ? sql_[next_ + ahead] : '\0'; }
  void skip_while(bool (*test)(char));
  bool skip_blanks();
  bool skip_block_comment();

  Kind scan();
  Kind scan_word();
  Kind scan_number();
  Kind scan_string(bool escapes);
  Kind scan_quoted_name();
  Kind scan_dollar();

  std::string_view sql_;
  size_t next_;
};

}  // namespace freshet::syntax
