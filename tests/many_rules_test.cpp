// Many views with equality filters on one column are each given only their own rows. Each must still equal its query.

#include <fmt/format.h>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

constexpr int kValues = 12;

class ManyRules : public ServerTest {
 protected:
  void create_rule(const std::string& text) {
    query(fmt::format("CREATE VIEW rule_{} AS {}", queries_.size(), text));
    queries_.push_back(text);
  }

  /// Makes a view for each value and each condition, in which {0} stands for the value.
  void create_rules(const std::string& input, const Lines& conditions) {
    for (const std::string& condition : conditions) {
      for (int value = -1; value < kValues; ++value) {
        create_rule(fmt::format("SELECT * FROM {} WHERE {}", input, fmt::format(fmt::runtime(condition), value)));
      }
    }
  }

  void expect_views_equal_queries(size_t first = 0) {
    size_t rows = 0;
    for (size_t i = first; i < queries_.size(); ++i) {
      const Lines expected = query(queries_[i] + " ORDER BY id");
      ASSERT_EQ(query(fmt::format("SELECT * FROM rule_{} ORDER BY id", i)), expected) << queries_[i];
      rows += expected.size();
    }
    EXPECT_GT(rows, 0);
  }

  void insert(const std::string& relation, int first, int last) {
    query(fmt::format(R"(INSERT INTO {} SELECT id, nullif(id % 17, 16) - 1, id % 13, 'a rather long name ' || id % 15
                         FROM generate_series({}, {}) AS id)",
                      relation, first, last));
  }

  Lines queries_;
};

constexpr const char* kColumns = "(id INT, small SMALLINT, large BIGINT, name VARCHAR(30))";

TEST_F(ManyRules, OnAStreamEqualTheirQueries) {
  query(fmt::format("CREATE STREAM s {}", kColumns));
  create_rules(
      "s", {"small = {0} AND id % 7 = 0", "{0} = large AND small = 3", "name = 'a rather long name {0}' AND small > 13",
            "small = {0} + 65536", "(small = {0} OR large = 1) AND id < 500"});
  insert("s", 1, 1);
  insert("s", 2, 9000);
  expect_views_equal_queries();
  query("DROP VIEW rule_0, rule_1; ALTER STREAM s ADD COLUMN later INT");
  for (std::string& text : queries_) text.replace(text.find('*'), 1, "id, small, large, name");
  insert("s (id, small, large, name)", 9001, 9400);
  expect_views_equal_queries(2);
}

TEST_F(ManyRules, OnATableAndOnAViewFollowUpdates) {
  query(fmt::format("CREATE TABLE t {}; CREATE VIEW v AS SELECT * FROM t WHERE id % 2 = 0", kColumns));
  insert("t", 1, 300);
  create_rules("t", {"small = {0}"});
  create_rules("v", {"large = {0}"});
  insert("t", 301, 3000);
  query("UPDATE t SET small = large, large = small WHERE id % 3 = 0; DELETE FROM t WHERE id % 5 = 0");
  expect_views_equal_queries();
}

TEST_F(ManyRules, WithWindowsAndPatternsEqualTheirQueries) {
  query("CREATE STREAM s (id INT, k INT, ts TIMESTAMP, WATERMARK FOR ts AS ts)");
  for (int k = 0; k < kValues; ++k) {
    create_rule(fmt::format(R"(SELECT min(id) AS id, count(*) FROM TUMBLE(s, ts, INTERVAL '1' MINUTE) WHERE k = {}
                               GROUP BY window_start, window_end)",
                            k));
    create_rule(
        fmt::format(R"(SELECT * FROM (SELECT * FROM s WHERE k = {}) MATCH_RECOGNIZE (ORDER BY ts MEASURES B.id AS id
                               PATTERN (A B) DEFINE B AS B.id % 7 < A.id % 7))",
                    k));
  }
  for (const char* window :
       {"HOP(s, ts, INTERVAL '1' MINUTE, INTERVAL '3' MINUTE)", "SESSION(s, ts, INTERVAL '10' SECOND)"}) {
    for (int k = 0; k < 3; ++k) {
      create_rule(
          fmt::format("SELECT sum(id) AS id FROM {} WHERE k = {} GROUP BY window_start, window_end", window, k));
    }
  }
  for (int first = 0; first < 15'000; first += 5000) {
    query(fmt::format(R"(INSERT INTO s SELECT id, id % 13, TIMESTAMP '2024-01-01' + id * INTERVAL '1 second'
                         FROM generate_series({}, {}) AS id)",
                      first, first + 4999));
  }
  query("ALTER STREAM s ADVANCE WATERMARK TO 'infinity'");
  expect_views_equal_queries();
}

TEST_F(ManyRules, AreGivenOnlyTheirRows) {
  query(fmt::format("CREATE STREAM s {}", kColumns));
  create_rules("s", {"small = {0}"});
  insert("s", 1, 1700);
  EXPECT_EQ(query("SELECT DISTINCT rows_in FROM freshet.activity WHERE name LIKE 'rule%'"), Lines{"100"});
}

// A backfill shows every row to the filter, so a deletion must meet each failure that it met.
TEST_F(ManyRules, TakeBackTheFailuresOfTheirBackfills) {
  query("CREATE TABLE t (id INT, k INT); INSERT INTO t VALUES (0, NULL), (0, 3), (0, 99)");
  create_rules("t", {"k = {0} AND 1 / id = 1", "1 / id = 1 AND k = {0}"});
  EXPECT_NE(query("SELECT count(*) FROM freshet.view_errors"), Lines{"0"});
  query("DELETE FROM t");
  EXPECT_EQ(query("SELECT count(*) FROM freshet.view_errors"), Lines{"0"});
}

}  // namespace
}  // namespace freshet::testing
