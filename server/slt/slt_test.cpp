#include <gtest/gtest.h>

#include "server/slt/as_view.h"
#include "server/slt/judge.h"

namespace freshet::slt {
namespace {

// The complaint about a reply to the last record.
std::string verdict(std::string_view text, const Reply& reply) {
  const Script script = parse_script(text);
  return Judge(script.layout).check(script.records.back(), reply).value_or("pass");
}

Reply rows(const std::vector<Row>& rows) { return {.columns = rows.front().size(), .rows = rows}; }

Reply error(const std::string& code) { return {.error = SqlError{code, "division by zero", "report"}}; }

TEST(Script, ReadsByteOrderMarkAndCarriageReturns) {
  const Script script = parse_script("\xef\xbb\xbf# note\r\n\r\nquery IT rowsort\r\nSELECT 1,\r\n'a'\r\n----\r\n1 a");
  ASSERT_EQ(script.records.size(), 1);
  EXPECT_EQ(script.records[0].line, 3);
  EXPECT_EQ(script.records[0].sql, "SELECT 1,\n'a'");
  EXPECT_EQ(script.records[0].expected, std::vector<std::string>{"1 a"});
}

TEST(AsView, TellsSelectsFromOtherStatements) {
  for (const char* sql : {"select 1", " ((VALUES (1)))", "-- why\n/* and */WITH w AS (TABLE t) TABLE w"}) {
    EXPECT_TRUE(is_select(sql)) << sql;
  }
  for (const char* sql : {"", "SHOW VIEWS", "EXPLAIN SELECT 1", "DELETE FROM t RETURNING a", "-- SELECT 1"}) {
    EXPECT_FALSE(is_select(sql)) << sql;
  }
}

TEST(Script, FollowsConditionsAndHalt) {
  const Script script = parse_script(
      "onlyif mysql # why\nstatement ok\nA\n\nskipif mysql\nstatement ok\nB\n\nskipif postgresql\nstatement ok\nC\n\n"
      "onlyif mysql\nhalt\n\nonlyif freshet\nstatement ok\nD\n\nhalt\n\nstatement ok\nE\n");
  ASSERT_EQ(script.records.size(), 2);
  EXPECT_EQ(script.records[0].sql + script.records[1].sql, "BD");
  EXPECT_EQ(script.skipped, 3);
}

TEST(Script, RefusesMalformedFilesAtTheirLine) {
  const std::pair<std::string, size_t> cases[] = {
      {"", 1},
      {"# only a comment\n\nrestart\n", 1},
      {"\nstatment ok\nA\n", 2},
      {"statement maybe\nA\n", 1},
      {"statement count many\nA\n", 1},
      {"\n\nstatement ok\n\nA\n", 3},
      {"statement ok\nSELECT 1\n----\n1\n", 3},
      {"query\nA\n", 1},
      {"query rowsort\nA\n", 1},
      {"query I sorted\nA\n", 1},
      {"query I\nA\n----\n1\n\n2\n", 6},
      {"statement ok\nA\n\nskipif mysql\n", 4},
      {"statement ok\n\xff\n", 2},
      {"restart now\n", 1},
  };
  for (const auto& [text, line] : cases) {
    try {
      parse_script(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const ScriptError& error) {
      EXPECT_EQ(error.line, line) << text;
    }
  }
}

TEST(Judge, ComparesRowsWithSpaceFolded) {
  const Reply reply = rows({{"2", "a  b"}, {std::nullopt, ""}});
  EXPECT_EQ(verdict("query IT\nQ\n----\n2\ta b\nNULL (empty)\n", reply), "pass");
  EXPECT_EQ(verdict("query IT rowsort\nQ\n----\nNULL (empty)\n2 a b\n", reply), "pass");
  EXPECT_NE(verdict("query IT\nQ\n----\nNULL (empty)\n2 a b\n", reply), "pass");
  EXPECT_NE(verdict("query IT\nQ\n", reply), "pass");
  EXPECT_EQ(verdict("query I\nQ\n----\n2 a b\n", reply), "expected 1 columns, but got 2");
}

TEST(Judge, TypeLettersPrintValuesOnlyInSqlitesLayout) {
  EXPECT_NE(verdict("query I\nQ\n----\n1\n", rows({{"1.5"}})), "pass");
  EXPECT_EQ(verdict("hash-threshold 8\n\nquery I\nQ\n----\n1\n", rows({{"1.5"}})), "pass");
  EXPECT_EQ(verdict("query IIIIRT\nQ\n----\n0\n1\n9007199254740993\n1500000000000000\n0.667\na@@\n",
                    rows({{"-0.9", "t", "9007199254740993", "1.5e+15", "0.66666", "aé"}})),
            "pass");
}

TEST(Judge, HashesSortedValues) {
  // printf '1\n2\n3\n' | md5sum
  const std::string script = "query I valuesort\nQ\n----\n3 values hashing to c0710d6b4f15dfa88f600b0e6b624077\n";
  EXPECT_EQ(verdict(script, rows({{"3"}, {"1"}, {"2"}})), "pass");
  EXPECT_NE(verdict(script, rows({{"3"}, {"1"}, {"1"}})), "pass");
}

TEST(Judge, QueriesWithOneLabelMustAgree) {
  const Script script = parse_script("query I nosort same\nQ\n");
  Judge judge(script.layout);
  EXPECT_FALSE(judge.check(script.records[0], rows({{"1"}})));
  EXPECT_FALSE(judge.check(script.records[0], rows({{"1"}})));
  EXPECT_TRUE(judge.check(script.records[0], rows({{"2"}})));
}

TEST(Judge, AnExpectedErrorMustBeARealOne) {
  EXPECT_EQ(verdict("statement error\nQ\n", error("22012")), "pass");
  EXPECT_EQ(verdict("query error by zero\nQ\n", error("22012")), "pass");
  EXPECT_EQ(verdict("statement error 0A000\nQ\n", error("0A000")), "pass");
  EXPECT_NE(verdict("statement error 22003\nQ\n", error("22012")), "pass");
  EXPECT_NE(verdict("statement error\nQ\n", {}), "pass");
  for (const char* code : {"0A000", "XX000", "08006"}) EXPECT_NE(verdict("statement error\nQ\n", error(code)), "pass");
}

TEST(Judge, ChecksCounts) {
  EXPECT_EQ(verdict("statement count 2\nQ\n", {.tag = "INSERT 0 2"}), "pass");
  EXPECT_NE(verdict("statement count 2\nQ\n", {.tag = "DELETE 12"}), "pass");
}

TEST(Diff, MarksMissingAndExtraLines) {
  EXPECT_EQ(diff({"a", "b", "c"}, {"a", "x", "c", "d"}), "  a\n- b\n+ x\n  c\n+ d\n");
  EXPECT_EQ(diff({"a", "b"}, {"b", "a"}), "- a\n  b\n+ a\n");
  EXPECT_EQ(diff({"a"}, {}), "- a\n");
}

}  // namespace
}  // namespace freshet::slt
