#include <algorithm>
#include <regex>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

class ExplainAnalyze : public ServerTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE STREAM s (k INT, n INT); CREATE TABLE t (id INT PRIMARY KEY)");
    query("INSERT INTO t VALUES (0), (1), (2); INSERT INTO s SELECT n % 10, n FROM generate_series(1, 10000) n");
  }

  /// The first word of each operator with its figures, and the summary. Times and sizes are left out.
  Lines figures(const std::string& what) {
    Lines found;
    std::string name;
    for (const std::string& line : query("EXPLAIN ANALYZE " + what)) {
      std::smatch parts;
      const std::string steady = std::regex_replace(line, std::regex("[0-9.]+ (ms|bytes)"), "$1");
      if (std::regex_match(steady, parts, std::regex(" *(live|actual)(: .*)"))) found.push_back(name + parts.str(2));
      if (std::regex_search(line, parts, std::regex("^( *-> )?([A-Z][a-z]+)"))) name = parts[2];
      if (line.starts_with("Result")) found.push_back(steady);
    }
    return found;
  }
};

TEST_F(ExplainAnalyze, AViewShowsWhatEachOperatorHasDoneAndKeeps) {
  query("CREATE VIEW v AS SELECT k, sum(n) FROM s JOIN t ON k = id WHERE n <= 1000 GROUP BY k");
  query("DELETE FROM t WHERE id = 2");
  const Lines expected = {"Aggregate: 400 rows in, 4 out; ms; 2 entries, bytes",
                          "Project: fused into the operator above",
                          "Inner: 1004 rows in, 400 out; ms; 1002 entries, bytes",
                          "Filter: 10000 rows in, 1000 out; ms",
                          "Scan: 10000 rows out",
                          "Scan: 4 rows out",
                          "Result: 2 rows kept; ms to keep them; ms in all"};
  EXPECT_EQ(figures("VIEW v"), expected);

  query("CHECKPOINT");
  server_.stop();
  start();
  EXPECT_EQ(figures("VIEW v").at(0), "Aggregate: 0 rows in, 0 out; ms; 2 entries, bytes");
}

TEST_F(ExplainAnalyze, AQueryRuns) {
  const Lines expected = {"Aggregate: 300 rows in, 3 out; ms; bytes at most",
                          "Project: fused into the operator above",
                          "Inner: 1003 rows in, 300 out; ms; bytes at most",
                          "Filter: 10000 rows in, 1000 out; ms; bytes at most",
                          "Scan: 10000 rows out; ms; bytes at most",
                          "Scan: 3 rows out; ms; bytes at most",
                          "Result: 3 rows; ms in all"};
  const std::string select = "SELECT k, count(*) FROM s JOIN t ON k = id WHERE n <= 1000 GROUP BY k";
  EXPECT_EQ(figures(select), expected);
  query("CREATE VIEW named WITH (materialized = false) AS " + select);
  EXPECT_EQ(figures("VIEW named").back(), expected.back());
  EXPECT_EQ(outcome("EXPLAIN ANALYZE SELECT 1 / (n - 5) FROM s"), "22012");
  EXPECT_EQ(outcome("EXPLAIN (ANALYZE false) SELECT 1 / (n - 5) FROM s"), "ok");
}

TEST_F(ExplainAnalyze, CopiesRoundsAndSharedRowsAreCounted) {
  EXPECT_EQ(figures("SELECT k FROM s EXCEPT ALL SELECT id FROM t").back(), "Result: 9997 rows; ms in all");
  const Lines rounds = figures("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 7) TABLE r");
  EXPECT_EQ(std::ranges::count(rounds, "Recursive: 7 rows in, 7 out; ms; bytes at most"), 1);

  query("CREATE VIEW twice AS WITH w AS (SELECT k, max(n) FROM s GROUP BY k) TABLE w UNION ALL TABLE w");
  EXPECT_EQ(std::ranges::count(figures("VIEW twice"), "Read: 10 rows out"), 2);
  EXPECT_EQ(query("SELECT rows_in, rows_out FROM freshet.activity WHERE name = 'twice'"), Lines{"10000 20"});
}

TEST_F(ExplainAnalyze, ASortIsChargedForTheRowsThatItHolds) {
  query("SET query_memory_limit = 0");
  const std::string sort = query("EXPLAIN ANALYZE SELECT n::bigint FROM generate_series(1, 200000) n ORDER BY 1").at(3);
  std::smatch bytes;
  ASSERT_TRUE(std::regex_search(sort, bytes, std::regex("([0-9]+) bytes at most"))) << sort;
  EXPECT_GE(std::stoll(bytes[1]), 200'000 * 8);
}

TEST_F(ExplainAnalyze, ItNeedsTheRightToRead) {
  query("CREATE VIEW v AS SELECT count(*) FROM s; CREATE ROLE ann; SET ROLE ann");
  EXPECT_EQ(outcome("EXPLAIN ANALYZE VIEW v"), "42501");
  EXPECT_EQ(outcome("EXPLAIN ANALYZE SELECT * FROM s"), "42501");
}

}  // namespace
}  // namespace freshet::testing
