#pragma once

#include <string_view>
#include <vector>

#include "grammar/SqlLexer.h"
#include "parser/antlr/prediction_cache.h"
#include "parser/antlr/streams.h"
#include "parser/antlr/token.h"
#include "parser/literal_rows.h"

namespace freshet::syntax {

struct TokenizedStatement {
  std::vector<Token> tokens;  ///< With the semicolon, if there is one, and then EOF.
  std::vector<LiteralRows> literal_rows;
};

/// Runs the lexer over valid UTF-8, a statement at a time, and makes the tokens that depend on their neighbours.
class Tokenizer {
 public:
  explicit Tokenizer(std::string_view sql) : sql_(sql), text_(sql), lexer_(&text_) {}

  bool done() const { return done_; }

  /// Throws on a bad token, and on too many tokens or open brackets.
  TokenizedStatement next_statement();

 private:
  Token next_token();
  Token narrow_for_pattern(Token token);
  void check(const Token& token) const;
  bool take_literal_rows(TokenizedStatement& statement);

  std::string_view sql_;
  FoldedText text_;
  WithOwnCache<grammar::SqlLexer, antlr4::atn::LexerATNSimulator> lexer_;
  uint32_t next_ordinal_ = 0;
  bool done_ = false;
};

}  // namespace freshet::syntax
