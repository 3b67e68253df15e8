// What parse() refuses, and that it refuses nothing else.

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <thread>

#include "common/error.h"
#include "parser/parser.h"

namespace freshet {
namespace {

Error outcome(std::string_view sql) {
  try {
    parse(sql);
  } catch (const Error& error) {
    return error;
  }
  return {sqlstate::kSuccessfulCompletion, ""};
}

std::string repeat(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

// The messages and positions are PostgreSQL 15's.
TEST(SyntaxErrors, ReadLikePostgres) {
  const std::tuple<const char*, const char*, size_t> cases[] = {
      {"SELEC 1", "syntax error at or near \"SELEC\"", 0},
      {"SELECT 1 +", "syntax error at end of input", 10},
      {"SELECT 1; SELECT (1; SELECT 2", "syntax error at or near \";\"", 19},
      {"SELECT a, FROM t", "syntax error at or near \"FROM\"", 10},
      {"SELECT 1 < 2 < 3", "syntax error at or near \"<\"", 13},
      {"SELECT a LIKE b LIKE c", "syntax error at or near \"LIKE\"", 16},
      {"SELECT a BETWEEN 1 OR 2", "syntax error at or near \"OR\"", 19},
      {"SELECT f(a)[1]", "syntax error at or near \"[\"", 11},
      {"SELECT * FROM a JOIN b", "syntax error at end of input", 22},
      {"SELECT * FROM (t)", "syntax error at or near \")\"", 16},
      {"CREATE TABLE t (order int)", "syntax error at or near \"order\"", 16},
      {"VALUES (1), (2) (3)", "syntax error at or near \"(\"", 16},
      {"WITH w AS (SELEC 1) TABLE w", "syntax error at or near \"SELEC\"", 11},
      {"DISCARD everything", "syntax error at or near \"everything\"", 8},
      {"ALTER VIEW v RENAME TO", "syntax error at end of input", 22},
      {"ALTER INDEX i RENAME a TO b", "syntax error at or near \"a\"", 21},
      {"ALTER ROLE a OWNER TO b", "syntax error at or near \"OWNER\"", 13},
      {"GRANT ALL TO a", "syntax error at or near \"TO\"", 10},
      {"CREATE ROLE a LOGIN NOLOGIN", "conflicting or redundant options", 20},
      {"SELECT {", "syntax error at or near \"{\"", 7},
      {"SELECT 'a''b", "unterminated quoted string at or near \"'a''b\"", 7},
      {"SELECT \"a", "unterminated quoted identifier at or near \"\"a\"", 7},
      {"SELECT $a$ $b$", "unterminated dollar-quoted string at or near \"$a$ $b$\"", 7},
      {"SELECT /* /* */", "unterminated /* comment at or near \"/* /* */\"", 7},
      {"SELECT \"\"", "zero-length delimited identifier at or near \"\"\"\"", 7},
      {"SELECT 12x", "trailing junk after numeric literal at or near \"12x\"", 7},
  };
  for (const auto& [sql, message, position] : cases) {
    const Error error = outcome(sql);
    EXPECT_EQ(error.code, sqlstate::kSyntaxError) << sql;
    EXPECT_EQ(error.message, message) << sql;
    EXPECT_EQ(error.position, position) << sql;
  }
}

TEST(SyntaxErrors, BadCharacters) {
  EXPECT_EQ(outcome("SELECT '\xff'").code, sqlstate::kCharacterNotInRepertoire);
  EXPECT_EQ(outcome("SELECT '\xff'").position, 8);
  EXPECT_EQ(outcome("SELECT E'\\xff'").code, sqlstate::kCharacterNotInRepertoire);
  EXPECT_EQ(outcome("VALUES (E'\\0')").code, sqlstate::kCharacterNotInRepertoire);
  EXPECT_EQ(outcome("SELECT E'\\u12'").code, sqlstate::kInvalidEscapeSequence);
  EXPECT_EQ(outcome("SELECT E'\\ud800'").code, sqlstate::kSyntaxError);
}

TEST(Refusals, NameTheFeatureAndGiveAHint) {
  const std::pair<const char*, std::string> cases[] = {
      {"COPY (SUBSCRIBE TO (SELECT 1)) TO STDOUT", "SUBSCRIBE to a query"},
      {"DECLARE c SCROLL CURSOR FOR SELECT 1", "SCROLL"},
      {"FETCH BACKWARD 2 FROM c", "FETCH BACKWARD"},
      {"MOVE FIRST c", "MOVE FIRST"},
      {"FETCH -1 c", "a negative count"},
      {"FETCH 0 c", "a count of 0"},
      {"PREPARE TRANSACTION 'a'", "PREPARE TRANSACTION"},
      {"LISTEN a", "LISTEN"},
      {"COMMENT ON DATABASE d IS 'a'", "COMMENT ON DATABASE"},
      {"SELECT * FROM t TABLESAMPLE system (1) REPEATABLE (2)", "TABLESAMPLE ... REPEATABLE"},
      {"create sink k AS SELECT 1", "a sink of a query"},
      {"SELECT * FROM t MATCH_RECOGNIZE (MEASURES a.x AS y SEEK PATTERN (a))", "INITIAL or SEEK"},
      {"CREATE STREAM s (p INT METADATA FROM 'partition' VIRTUAL)", "VIRTUAL"},
      {"GRANT SELECT ON t TO u WITH GRANT OPTION", "WITH GRANT OPTION"},
      {"REVOKE ADMIN OPTION FOR a FROM b", "ADMIN OPTION"},
      {"GRANT SELECT (a) ON t TO u", "a privilege on a column"},
      {"GRANT EXECUTE ON FUNCTION f TO u", "a privilege on this kind of object"},
      {"GRANT USAGE ON ALL SEQUENCES IN SCHEMA s TO u", "a privilege on this kind of object"},
      {"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO u", "ALTER DEFAULT PRIVILEGES"},
      {"CREATE ROLE a REPLICATION", "REPLICATION"},
      {"CREATE ROLE a ADMIN b", "ADMIN"},
      {"CREATE ROLE a VALID UNTIL '2030-01-01'", "VALID UNTIL"},
      {"CREATE PROCEDURE f() AS $$ SELECT 1; $$ LANGUAGE sql", "CREATE PROCEDURE"},
      {"CREATE TEMP TABLE t (a int)", "CREATE TEMP"},
      {"CREATE TABLE t (a int REFERENCES u)", "REFERENCES"},
      {"CREATE TABLE t (a int GENERATED ALWAYS AS IDENTITY)", "an identity column"},
      {"ALTER TABLE t DROP COLUMN b", "this form of ALTER"},
      {"ALTER TABLE t ADD PRIMARY KEY (b)", "adding a constraint"},
      {"ALTER TABLE t SET SCHEMA s", "SET SCHEMA"},
      {"ALTER TABLE t RENAME CONSTRAINT a TO b", "this form of ALTER"},
      {"SELECT * FROM t FOR UPDATE", "FOR UPDATE"},
      {"SELECT f(a => 1)", "a named argument"},
      {"SELECT X'1f'", "quoting with X'"},
      {"COPY t FROM 'file'", "COPY with a file on the server"},
      {"WITH d AS (DELETE FROM t RETURNING *) TABLE d", "a data-modifying statement in WITH"},
      {"EXPLAIN INSERT INTO t VALUES (1)", "EXPLAIN of this statement"},
      {"ALTER ROLE a SET search_path = s", "a setting for a role"},
  };
  for (const auto& [sql, what] : cases) {
    const Error error = outcome(sql);
    EXPECT_EQ(error.code, sqlstate::kFeatureNotSupported) << sql;
    EXPECT_EQ(error.message, what + " is not supported");
    EXPECT_TRUE(!error.hint.empty() && error.position) << sql;
  }
}

TEST(Limits, EveryWayToNestIsBounded) {
  const std::array<const char*, 4> shapes[] = {
      {"SELECT ", "(", "1", ")"},
      {"SELECT ", "(", "(SELECT 1)", " + 1)"},
      {"SELECT ", "f(", "1", ")"},
      {"SELECT ", "(SELECT ", "1", ")"},
      {"", "(", "SELECT 1", ")"},
      {"SELECT ", "ARRAY[", "1", "]"},
      {"SELECT ", "", "1", "+1"},
      {"SELECT ", "NOT ", "a", ""},
      {"SELECT ", "- ", "a", ""},
      {"SELECT ", "", "a", "::int"},
      {"SELECT ", "", "a", "[1]"},
      {"SELECT ", "", "a", " IS NULL"},
      {"SELECT ", "CASE WHEN a THEN ", "1", " END"},
      {"SELECT ", "f() OVER (ROWS BETWEEN ", "1", " PRECEDING AND CURRENT ROW)"},
      {"SELECT 1", "", "", " UNION SELECT 1"},
      {"SELECT FROM t", "", "", " CROSS JOIN t"},
      {"SELECT FROM t", "", "", ", t"},
      {"SELECT FROM t", " JOIN t", "", " ON a"},
      {"SELECT FROM ", "(SELECT FROM ", "t", ") t"},
      {"", "WITH w AS (", "SELECT", ") SELECT"},
  };
  for (const auto& [start, before, middle, after] : shapes) {
    const auto nest = [&](size_t depth) { return start + repeat(before, depth) + middle + repeat(after, depth); };
    EXPECT_EQ(outcome(nest(kMaxNesting / 3)).message, "") << nest(2);
    EXPECT_NE(outcome(nest(kMaxNesting - 1)).code, sqlstate::kSyntaxError) << nest(2);  // Takes the most stack.
    EXPECT_EQ(outcome(nest(kMaxNesting + 1)).code, sqlstate::kStatementTooComplex) << nest(2);
    EXPECT_EQ(outcome(nest(20'000)).code, sqlstate::kStatementTooComplex) << nest(2);
  }
  EXPECT_EQ(outcome("SELECT " + repeat("(", 100'000)).code, sqlstate::kStatementTooComplex);
  EXPECT_EQ(outcome("SELECT " + repeat("+", 100'000)).code, sqlstate::kSyntaxError);
}

TEST(Limits, ChainsWithinChainsAddUp) {
  const std::string chain = repeat("+1", kMaxNesting * 2 / 3);
  EXPECT_EQ(outcome("SELECT (1" + chain + "), (1" + chain + ")").message, "");
  EXPECT_EQ(outcome("SELECT (1" + chain + ")" + chain).code, sqlstate::kStatementTooComplex);
}

TEST(Limits, ListsMayBeLong) {
  EXPECT_EQ(outcome("SELECT a" + repeat(" OR a = 1 AND b", 10'000)).message, "");
  EXPECT_EQ(outcome("SELECT a IN (0" + repeat(", 1", 20'000) + ")").message, "");
  EXPECT_EQ(outcome("SELECT " + repeat("/*", 20'000) + repeat("*/", 20'000)).message, "");
  EXPECT_EQ(outcome("INSERT INTO t VALUES (now())" + repeat(", (1, 'a')", kMaxTokens / 5)).message, "");
  EXPECT_EQ(outcome("SELECT 0" + repeat(",1", kMaxTokens / 2 + 1)).code, sqlstate::kProgramLimitExceeded);
}

TEST(Threads, ParseAtOnce) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      for (int round = 0; round < 100; ++round) {
        EXPECT_EQ(parse("SELECT f(a) - 1 FROM t JOIN u ON a IN (1, 2); SET a = 1").size(), 2);
        EXPECT_EQ(outcome("SELECT a b c").position, 11);
      }
    });
  }
}

TEST(Conformance, EveryStatementThatShouldSucceedParses) {
  const std::filesystem::path folder = FRESHET_SHARED_DIR "/conformance";
  if (!exists(folder)) GTEST_SKIP() << folder << " is missing";

  size_t parsed = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".slt") continue;
    std::ifstream file(entry.path());
    for (std::string header; std::getline(file, header);) {
      if (!header.starts_with("statement") && !header.starts_with("query")) continue;
      std::string sql;
      for (std::string line; std::getline(file, line) && !line.empty() && line != "----";) sql += line + "\n";
      const Error error = outcome(sql);
      parsed += error.message.empty();
      EXPECT_TRUE(error.message.empty() || header.find(" error") != std::string::npos)
          << entry.path() << ": " << error.message << "\n"
          << sql;
    }
  }
  EXPECT_GT(parsed, 0);
}

}  // namespace
}  // namespace freshet
