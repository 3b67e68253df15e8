#pragma once

#include <Token.h>

#include <cstdint>
#include <string_view>

#include "parser/errors.h"

namespace freshet::syntax {

/// A view of the SQL text. Errors give offsets, so a token knows no line.
struct Token final : antlr4::Token {
  Token(size_t type, std::string_view text, size_t position) : type(type), text(text), position(position) {}

  size_t end() const { return position + text.size(); }

  /// What a message quotes.
  Spelled spelled() const { return {text.starts_with('(') ? text.substr(0, 1) : text, position}; }

  size_t getType() const override { return type; }
  size_t getTokenIndex() const override { return index; }
  size_t getStartIndex() const override { return position; }
  size_t getStopIndex() const override { return end() - 1; }
  size_t getLine() const override { return 0; }
  size_t getCharPositionInLine() const override { return 0; }
  size_t getChannel() const override { return DEFAULT_CHANNEL; }
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  antlr4::CharStream* getInputStream() const override { return nullptr; }
  std::string getText() const override { return std::string(text); }
  std::string toString() const override { return getText(); }

  size_t type;
  std::string_view text;
  size_t position;
  uint32_t index = 0;    ///< Within its statement.
  uint32_t ordinal = 0;  ///< Of a number or string, as in ast::Literal. Of LITERAL_ROWS, which run of rows it is.
};

}  // namespace freshet::syntax
