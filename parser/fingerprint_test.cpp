#include "parser/fingerprint.h"

#include <gtest/gtest.h>

#include <random>

#include "parser/antlr/tokenizer.h"
#include "parser/spelling.h"

namespace freshet {
namespace {

std::string shape(std::string_view sql) { return fingerprint(sql).value().shape; }

TEST(Fingerprint, ShapeKeepsOnlyTheKindsOfLiterals) {
  EXPECT_EQ(shape("SELECT 1, 'a'"), shape("SELECT 2147483647, $x$b$x$"));
  EXPECT_NE(shape("SELECT 2147483647"), shape("SELECT 2147483648"));
  EXPECT_EQ(shape("SELECT 2147483648"), shape("SELECT 9223372036854775807"));
  EXPECT_NE(shape("SELECT 9223372036854775807"), shape("SELECT 9223372036854775808"));
  EXPECT_EQ(shape("SELECT 9223372036854775808"), shape("SELECT 1e0"));
  EXPECT_NE(shape("SELECT 1"), shape("SELECT '1'"));
  EXPECT_NE(shape("SELECT a1, \"1\", $1"), shape("SELECT a2, \"1\", $1"));
  EXPECT_TRUE(fingerprint("SELECT a1, \"'\", $1 /* 1 /* 2 */ 3 */ -- 4")->literals.empty());
}

// The values are PostgreSQL 15's.
TEST(Fingerprint, StringsAreUnescaped) {
  const std::pair<const char*, const char*> cases[] = {
      {"''", ""},
      {"'a''b\\'", "a'b\\"},
      {"'a' -- '\n 'b'", "ab"},
      {"e'\\'\\\\\\t\\q\\x4g\\xg\\1018'\n'\\n'", "'\\\tq\x04gxgA8\n"},
      {"E'\\u00e9\\U0001F600\\ud83d\\ude00\\xc3\\xa9'", "é😀😀é"},
      {"$a$'$$A$$a$", "'$$A$"},
  };
  for (const auto& [token, value] : cases) {
    const auto literals = fingerprint(token).value().literals;
    ASSERT_EQ(literals.size(), 1) << token;
    EXPECT_EQ(literals[0].text, value);
  }
}

using Literals = std::vector<std::pair<size_t, std::string>>;

std::optional<Literals> by_lexer(std::string_view sql) try {
  using T = grammar::SqlLexer;
  Literals literals;
  for (syntax::Tokenizer tokenizer(sql); !tokenizer.done();) {
    for (const syntax::Token& token : tokenizer.next_statement().tokens) {
      if (token.type != T::INTEGER && token.type != T::DECIMAL && token.type != T::STRING) continue;
      EXPECT_EQ(token.ordinal, literals.size());
      literals.emplace_back(token.position, token.type == T::STRING ? syntax::string_value(token.text, 0) : token.text);
    }
  }
  return literals;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<Literals> by_fingerprint(std::string_view sql) {
  const auto print = fingerprint(sql);
  if (!print) return std::nullopt;
  Literals literals;
  for (const auto& literal : print->literals) literals.emplace_back(literal.position, literal.text);
  return literals;
}

TEST(Fingerprint, AgreesWithTheLexerOnRandomText) {
  constexpr std::string_view kPieces[] = {
      "'", "'", "''", "'s'", "E'", "e", "\\", "\"", "\"q\"", "$", "$$", "$t$", "$T$", "1", "23", ".",  "+", "-", "--",
      "/", "*", "/*", "*/",  " ",  " ", "\n", "\r", "a",     "é", "x",  "U&",  ";",   "(", "@",  "\f", ":", "<", "_"};
  std::mt19937 random(1);
  size_t with_literals = 0;
  for (int round = 0; round < 30'000; ++round) {
    std::string sql;
    for (size_t count = random() % 12; count > 0; --count) sql += kPieces[random() % std::size(kPieces)];
    const auto expected = by_lexer(sql);
    ASSERT_EQ(by_fingerprint(sql), expected) << sql;
    with_literals += expected && !expected->empty();
  }
  EXPECT_GT(with_literals, 2'000);
}

}  // namespace
}  // namespace freshet
