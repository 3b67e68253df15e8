#include "parser/parser.h"

#include "common/utf8.h"
#include "parser/antlr/builder.h"
#include "parser/antlr/tokenizer.h"
#include "parser/errors.h"
#include "parser/secrets.h"

namespace freshet {
namespace syntax {
namespace {

/// Where a query in brackets would do, the fault is not the bracket but what it holds.
Rejection reject(antlr4::Parser* parser, const antlr4::Token* culprit) {
  size_t index = culprit->getTokenIndex();
  if (culprit == parser->getCurrentToken() && parser->isExpectedToken(G::QUERY_OPEN)) {
    while (parser->getTokenStream()->get(index)->getType() == G::OPEN) ++index;
  }
  return {index};
}

/// Stops at the first error, and tries no repair.
class RejectAtOnce final : public antlr4::ANTLRErrorStrategy {
 public:
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override {
    throw reject(parser, error.getOffendingToken());
  }
  antlr4::Token* recoverInline(antlr4::Parser* parser) override { throw reject(parser, parser->getCurrentToken()); }
  void recover(antlr4::Parser*, std::exception_ptr) override {}
  void reset(antlr4::Parser*) override {}
  void sync(antlr4::Parser*) override {}
  void reportMatch(antlr4::Parser*) override {}
  bool inErrorRecoveryMode(antlr4::Parser*) override { return false; }
};

/// Bounds the parser's recursion where no bracket does, as in CASE WHEN CASE WHEN ... and JOIN t JOIN t ...
class RecursionGuard final : public antlr4::tree::ParseTreeListener {
 public:
  void enterEveryRule(antlr4::ParserRuleContext* rule) override {
    if (++depth_ > kMaxNesting * kMostRulesPerLevel) throw too_deep(rule->start->getStartIndex());
  }
  void exitEveryRule(antlr4::ParserRuleContext*) override { --depth_; }
  void visitTerminal(antlr4::tree::TerminalNode*) override {}
  void visitErrorNode(antlr4::tree::ErrorNode*) override {}

 private:
  static constexpr size_t kMostRulesPerLevel = 10;

  size_t depth_ = 0;
};

/// Gathers the first parts of three-part names, wherever they stand.
class DatabaseCollector final : public antlr4::tree::ParseTreeListener {
 public:
  void enterEveryRule(antlr4::ParserRuleContext* rule) override {
    if (rule->getRuleIndex() == G::RuleDatabase) names.push_back(identifier(rule));
  }
  void exitEveryRule(antlr4::ParserRuleContext*) override {}
  void visitTerminal(antlr4::tree::TerminalNode*) override {}
  void visitErrorNode(antlr4::tree::ErrorNode*) override {}

  std::vector<ast::Identifier> names;
};

ast::Statement parse_in_mode(TokenizedStatement& statement, antlr4::atn::PredictionMode mode) {
  StatementStream stream(statement.tokens);
  RecursionGuard guard;
  DatabaseCollector databases;
  WithOwnCache<G, antlr4::atn::ParserATNSimulator> parser(&stream);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(mode);
  parser.setErrorHandler(std::make_shared<RejectAtOnce>());
  parser.addParseListener(&guard);
  parser.addParseListener(&databases);
  ast::Statement result = Builder(statement.tokens, statement.literal_rows).statement(parser.root()->statement());
  result.databases = std::move(databases.names);
  return result;
}

ast::Statement parse_statement(TokenizedStatement& statement) {
  Rejection rejection;
  // SLL is faster, but may reject what full LL accepts.
  for (const auto mode : {antlr4::atn::PredictionMode::SLL, antlr4::atn::PredictionMode::LL}) {
    try {
      return parse_in_mode(statement, mode);
    } catch (const Rejection& latest) {
      rejection = latest;
    }
  }
  std::vector<Spelled> spelled;
  for (const Token& token : statement.tokens) spelled.push_back(token.spelled());
  throw explain_rejection(spelled, std::min(rejection.token_index, spelled.size() - 1));
}

std::vector<ast::Statement> parse_statements(std::string_view sql) {
  if (const auto offset = find_invalid_utf8(sql)) throw invalid_utf8(sql, *offset).at(*offset);

  std::vector<ast::Statement> statements;
  for (Tokenizer tokenizer(sql); !tokenizer.done();) {
    TokenizedStatement statement = tokenizer.next_statement();
    const size_t first = statement.tokens.front().type;
    if (first == G::SEMICOLON || first == Token::EOF) continue;
    statements.push_back(parse_statement(statement));
  }
  return statements;
}

}  // namespace
}  // namespace syntax

std::vector<ast::Statement> parse(std::string_view sql) {
  try {
    return syntax::parse_statements(sql);
  } catch (Error& error) {
    if (const auto secret = find_secret(sql); secret && error.position >= secret) syntax::remove_quotation(error);
    throw;
  }
}

}  // namespace freshet
