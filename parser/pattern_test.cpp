// MATCH_RECOGNIZE, whose patterns have lexical rules of their own.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "common/error.h"
#include "parser/ast_pattern.h"
#include "parser/fingerprint.h"
#include "parser/parser.h"

namespace freshet {
namespace {

ast::MatchRecognize parse_clause(const std::string& sql) {
  const auto query = std::get<ast::Query>(parse(sql).at(0).node);
  return *std::get<ast::PatternTable>(std::get<ast::Select>(query.body).from.at(0).node).clause;
}

std::string show(const ast::Pattern& pattern) {
  constexpr std::string_view kKinds[] = {"seq", "", "or", "permute", "", "hide", "then", "not ", "^", "$"};
  std::string text = std::string(kKinds[static_cast<size_t>(pattern.kind)]) + pattern.variable;
  if (pattern.kind == ast::Pattern::Kind::Repetition) {
    text = fmt::format("{}..{}{}", pattern.min, pattern.max ? std::to_string(*pattern.max) : "",
                       pattern.reluctant ? "?" : "");
  }
  for (const ast::Pattern& part : pattern.parts) text += " " + show(part);
  return pattern.parts.empty() ? text : "(" + text + ")";
}

std::string with_pattern(std::string_view pattern) {
  return fmt::format("SELECT * FROM t MATCH_RECOGNIZE (PATTERN ({}) DEFINE a AS 'x')", pattern);
}

TEST(Patterns, SymbolsDoNotJoinIntoOperators) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "seq"},
      {"^a+?|\"b\"*$", "(or (seq ^ (1..? A)) (seq (0.. b) $))"},
      {"a??b$", "(seq (0..1? A) B $)"},
      {"a{2}b{,3}?c{4,}d{5,6}", "(seq (2..2 A) (0..3? B) (4.. C) (5..6 D))"},
      {"a{-b+-}*->c", "(then (seq A (0.. (hide (1.. B)))) C)"},
      {"a b->NOT d->c|e", "(or (then (seq A B) not D C) E)"},
      {"permute(a,b|())permute", "(seq (permute A (or B seq)) PERMUTE)"},
      {"a+/* | */?-- *\n", "(1..? A)"},
      {"define final match", "(seq DEFINE FINAL MATCH)"},
  };
  for (const auto& [pattern, tree] : cases) {
    const std::string sql = with_pattern(pattern);
    const ast::MatchRecognize clause = parse_clause(sql);
    EXPECT_EQ(show(clause.pattern), tree);
    EXPECT_EQ(clause.definitions.at(0).expr.as<ast::Literal>()->ordinal, fingerprint(sql)->literals.size() - 1) << sql;
  }
}

TEST(Patterns, KeywordsStayNames) {
  const ast::MatchRecognize clause = parse_clause(
      "SELECT running, final one, pattern(a || b) FROM match_recognize MATCH_RECOGNIZE (PARTITION BY measures "
      "ORDER BY final MEASURES (running) AS per, FINAL last(after) AS skip AFTER MATCH SKIP TO last PATTERN (last)) "
      "match_recognize (subset, omit)");
  EXPECT_EQ(clause.measures.at(1).expr.as<ast::Call>()->reach, ast::Call::Reach::Final);
  EXPECT_EQ(clause.skip_target->text, "LAST");
  EXPECT_NO_THROW(parse("SELECT * FROM t match_recognize (pattern, measures)"));
}

TEST(Patterns, NestingIsLimited) {
  for (const std::string_view opening : {"(", "{- ", "PERMUTE("}) {
    std::string pattern;
    for (int i = 0; i < 10'000; ++i) pattern += opening;
    try {
      parse(with_pattern(pattern));
      ADD_FAILURE() << opening;
    } catch (const Error& error) {
      EXPECT_EQ(error.code, sqlstate::kStatementTooComplex) << opening;
    }
  }
}

}  // namespace
}  // namespace freshet
