// query_memory_limit: whatever a query keeps counts, what it streams does not, and a failure harms nothing else.

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

class QueryMemory : public ServerTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE TABLE t AS SELECT i, repeat('x', 500) || i AS s FROM generate_series(1, 50000) i");
    query("SET query_memory_limit = '12MB'");
  }
};

TEST_F(QueryMemory, EveryWayToKeepRowsIsLimited) {
  const Lines queries = {
      "SELECT s FROM t ORDER BY s OFFSET 49999",
      "SELECT count(*) FROM t a JOIN t b USING (s)",
      "SELECT max(n) FROM (SELECT count(*) AS n FROM t GROUP BY s) g",
      "SELECT count(DISTINCT s) FROM t",
      "SELECT length(string_agg(s, ',')) FROM t",
      "SELECT count(*) FROM (SELECT s FROM t EXCEPT SELECT 'a') e",
      "SELECT max(p) FROM (SELECT lag(s) OVER (ORDER BY i) AS p FROM t) w",
      "WITH w AS (SELECT s, random() AS r FROM t) SELECT max(s), max(r) FROM w UNION ALL SELECT min(s), 0 FROM w",
      "WITH RECURSIVE r (s) AS (SELECT s FROM t UNION SELECT s FROM r) SELECT count(*) FROM r",
      "SELECT length(repeat(s, 100000)) FROM t WHERE i = 1",
  };
  for (const std::string& sql : queries) EXPECT_EQ(outcome(sql), "53200") << sql;
  query("RESET query_memory_limit");
  for (const std::string& sql : queries) EXPECT_EQ(outcome(sql), "ok") << sql;
}

TEST_F(QueryMemory, QueriesThatWouldNeverFitEnd) {
  EXPECT_EQ(
      outcome("WITH RECURSIVE r (n) AS (SELECT i::int8 FROM t UNION SELECT n + 50000 FROM r) SELECT max(n) FROM r"),
      "53200");
  EXPECT_EQ(outcome("SELECT a.s, b.s FROM t a, t b ORDER BY 1, 2"), "53200");
  EXPECT_EQ(outcome("SELECT length(repeat(s, 10000)) FROM t"), "53200");
}

TEST_F(QueryMemory, RowsThatPassThroughDoNotCount) {
  EXPECT_EQ(query("SELECT * FROM t").size(), 50000);
  EXPECT_EQ(query("SELECT count(upper(s)) FROM t, generate_series(1, 4)"), Lines{"200000"});
  EXPECT_EQ(query("SELECT i FROM t ORDER BY s DESC LIMIT 1"), Lines{"9999"});
  query("INSERT INTO t SELECT -i, s FROM t");
  query("CREATE VIEW v AS SELECT s, count(*) FROM t GROUP BY s");
  EXPECT_EQ(query("SELECT count(*) FROM v"), Lines{"50000"});
}

TEST_F(QueryMemory, AFailedWriteSaysWhyAndChangesNothing) {
  const auto error = client_->execute("INSERT INTO t SELECT * FROM t ORDER BY s").error;
  ASSERT_TRUE(error);
  EXPECT_EQ(error->message, "query needs more than 12MB of memory");
  EXPECT_TRUE(contains(error->report, "raise query_memory_limit"));
  EXPECT_EQ(query("SELECT count(*) FROM t"), Lines{"50000"});
}

TEST_F(QueryMemory, ACursorCountsOnlyItsOwn) {
  query("BEGIN");
  query("DECLARE c CURSOR FOR SELECT i FROM t");
  query("FETCH 1 FROM c");
  query("SET LOCAL query_memory_limit = '1GB'");
  query("DECLARE big CURSOR FOR SELECT s FROM t ORDER BY s");
  query("FETCH 1 FROM big");
  EXPECT_EQ(query("FETCH ALL FROM c").size(), 49999);
  query("COMMIT");
}

TEST_F(QueryMemory, OnlyASuperuserRaisesTheLimit) {
  EXPECT_EQ(outcome("SET query_memory_limit = '2GB'"), "ok");
  query("RESET query_memory_limit");
  query("CREATE ROLE analyst");
  query("SET ROLE analyst");
  EXPECT_EQ(outcome("SET query_memory_limit = '2GB'"), "42501");
  EXPECT_EQ(outcome("SET query_memory_limit = 0"), "42501");
  EXPECT_EQ(outcome("SELECT set_config('query_memory_limit', '2GB', false)"), "42501");
  EXPECT_EQ(outcome("SET query_memory_limit = '64MB'"), "ok");
}

}  // namespace
}  // namespace freshet::testing
