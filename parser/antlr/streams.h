#pragma once

// What the generated lexer and parser read from.

#include <CharStream.h>
#include <TokenStream.h>

#include <span>
#include <string_view>

#include "common/ascii.h"
#include "parser/antlr/token.h"

namespace freshet::syntax {

/// Gives bytes, so that positions are byte offsets and the text is never copied. They are folded as
/// grammar/SqlLexer.g4 describes, all into ASCII, because ANTLR caches its moves on nothing else.
class FoldedText final : public antlr4::CharStream {
 public:
  explicit FoldedText(std::string_view text) : text_(text) {}

  size_t LA(ssize_t distance) override {
    const size_t offset = next_ + distance - (distance > 0);
    if (offset >= text_.size()) return EOF;
    const std::string_view rest = text_.substr(offset);
    if (rest.starts_with("--")) return 'd';
    if (rest.starts_with("/*")) return 's';
    return static_cast<unsigned char>(rest[0]) < 0x80 ? to_upper(rest[0]) : 'u';
  }
  void consume() override { ++next_; }
  void seek(size_t index) override { next_ = index; }
  size_t index() override { return next_; }
  size_t size() override { return text_.size(); }
  ssize_t mark() override { return -1; }
  void release(ssize_t) override {}

  std::string getText(const antlr4::misc::Interval& range) override {
    return std::string(text_.substr(range.a, range.length()));
  }
  std::string toString() const override { return std::string(text_); }
  std::string getSourceName() const override { return {}; }

 private:
  std::string_view text_;
  size_t next_ = 0;
};

/// Thrown where the grammar cannot go on.
struct Rejection {
  size_t token_index = 0;
};

/// One statement's tokens, of which the last is EOF.
class StatementStream final : public antlr4::TokenStream {
 public:
  explicit StatementStream(std::span<Token> tokens) : tokens_(tokens) {}

  antlr4::Token* LT(ssize_t distance) override {
    const ssize_t index = static_cast<ssize_t>(next_) + distance - (distance > 0);
    return index < 0 ? nullptr : get(index);
  }
  size_t LA(ssize_t distance) override {
    const antlr4::Token* token = LT(distance);
    return token ? token->getType() : antlr4::Token::INVALID_TYPE;
  }
  antlr4::Token* get(size_t index) const override { return &tokens_[std::min(index, tokens_.size() - 1)]; }
  void consume() override {
    if (++next_ > horizon_) throw Rejection{next_ - 1};
  }
  void seek(size_t index) override { next_ = index; }
  size_t index() override { return next_; }
  size_t size() override { return tokens_.size(); }

  /// ANTLR marks the stream while it predicts.
  ssize_t mark() override {
    horizon_ = next_ + kMaxLookahead;
    return -1;
  }
  void release(ssize_t) override { horizon_ = SIZE_MAX; }

  // These serve only ANTLR's own messages and error recovery.
  antlr4::TokenSource* getTokenSource() const override { return nullptr; }
  std::string getText() override { return {}; }
  std::string getText(const antlr4::misc::Interval&) override { return {}; }
  std::string getText(antlr4::RuleContext*) override { return {}; }
  std::string getText(antlr4::Token*, antlr4::Token*) override { return {}; }
  std::string getSourceName() const override { return {}; }

 private:
  /// No choice in the grammar needs half as many. The bound makes parsing linear in the length of any text.
  static constexpr size_t kMaxLookahead = 32;

  std::span<Token> tokens_;
  size_t next_ = 0;
  size_t horizon_ = SIZE_MAX;
};

}  // namespace freshet::syntax
