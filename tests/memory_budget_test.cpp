// --memory: a server whose state is far beyond its budget shows what one with room for all of it shows.

#include <fmt/core.h>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

const Lines kViews = {
    "AS SELECT k, count(*), sum(v), max(note) FROM s GROUP BY k",
    "AS SELECT note, count(DISTINCT v), min(ts) FROM s GROUP BY note",
    "WITH (state_ttl = '3 minutes') AS SELECT k, count(*) FROM s GROUP BY k",
    "AS SELECT k, window_start, sum(v) FROM TUMBLE(s, ts, INTERVAL '2' MINUTE) GROUP BY k, window_start, window_end",
    "AS SELECT note, window_start, sum(v) FROM TUMBLE(s, ts, INTERVAL '2' MINUTE) "
    "GROUP BY note, window_start, window_end EMIT FINAL",
    "AS SELECT k, window_start, count(*) FROM HOP(s, ts, INTERVAL '1' MINUTE, INTERVAL '3' MINUTE) "
    "GROUP BY k, window_start, window_end",
    "AS SELECT k, window_start, max(note) FROM HOP(s, ts, INTERVAL '20' SECOND, INTERVAL '4' MINUTE) "
    "GROUP BY k, window_start, window_end EMIT FINAL",
    "AS SELECT k, SESSION_START(ts, INTERVAL '1' MINUTE), count(*) FROM s GROUP BY k, SESSION(ts, INTERVAL '1' MINUTE)",
    "AS SELECT k, SESSION_END(ts, INTERVAL '1' MINUTE), sum(v) FROM s GROUP BY k, SESSION(ts, INTERVAL '1' MINUTE) "
    "EMIT FINAL",
    "AS SELECT s.k, s.v, t.n FROM s LEFT JOIN t ON t.k = s.k",
    "AS SELECT k, ts, sum(v) OVER (PARTITION BY k ORDER BY ts ROWS 60 PRECEDING) FROM s",
    "AS SELECT k, v FROM (SELECT k, v, rank() OVER (PARTITION BY k ORDER BY v) AS r FROM s) x WHERE r <= 2",
    "AS SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES count(*) AS n, last(b.ts) AS ended "
    "PATTERN (a+ b) DEFINE a AS v > 1, b AS v <= 1)",
};

/// Runs each statement on two servers, of which only the second is short of memory.
class MemoryBudget : public ::testing::Test {
 protected:
  struct Twin {
    slt::ThrowawayServer server{kProgram};
    std::optional<SqlClient> client;

    void start(const std::string& memory, int workers) {
      server.flags = {"--memory", memory, "--workers", std::to_string(workers), "--clock", "manual"};
      server.start();
      client.emplace(server.port());
    }
  };

  void SetUp() override {
    roomy_.start("4GB", 1);
    tight_.start("256KB", 2);
  }

  void on_both(const std::string& sql, std::string_view copy_input = {}) {
    for (Twin* twin : {&roomy_, &tight_}) query(*twin->client, sql, copy_input);
  }

  Lines expect_same(const std::string& sql) {
    Lines expected = query(*roomy_.client, sql);
    Lines found = query(*tight_.client, sql);
    std::ranges::sort(expected);
    std::ranges::sort(found);
    EXPECT_TRUE(found == expected) << sql << ": " << found.size() << " rows against " << expected.size();
    return expected;
  }

  Twin roomy_;
  Twin tight_;
};

TEST_F(MemoryBudget, EveryOperatorGivesWhatItGivesInMemory) {
  on_both("CREATE STREAM s (k INT, v INT, note TEXT, ts TIMESTAMP, WATERMARK FOR ts AS ts - INTERVAL '10' SECOND)");
  on_both("CREATE TABLE t (k INT PRIMARY KEY, n INT); CREATE INDEX ON t (n)");
  for (size_t i = 0; i < kViews.size(); ++i) on_both(fmt::format("CREATE VIEW v{} {}", i, kViews[i]));
  on_both("CREATE INDEX ON v0 (count)");

  Random random(static_cast<uint64_t>(setting("FRESHET_TEST_SEED", 1)));
  for (int minute = 0; minute < 9; ++minute) {
    std::string rows;
    for (int i = 0; i < 1200; ++i) {
      const int key = random.between(0, random.one_in(3) ? 10 : 1500);
      rows += fmt::format("{},{},{:x<{}},2024-01-01 10:0{}:{:06.3f}\n", key, random.between(0, 40), key,
                          key % 7 == 0 ? 300 : 20, minute, i * 0.05);
    }
    on_both(fmt::format("SET freshet.clock = '2024-01-01 10:0{}:59+00'", minute));
    on_both("COPY s FROM STDIN (FORMAT csv)", rows);
    on_both(
        fmt::format("INSERT INTO t SELECT i * {0} % 1511, {0} FROM generate_series(1, 400) i "
                    "ON CONFLICT (k) DO UPDATE SET n = excluded.n",
                    minute + 2));
    if (minute % 3 == 0) query(*tight_.client, "CHECKPOINT");
    if (minute % 4 != 1) continue;
    tight_.server.kill();
    tight_.start("256KB", minute == 1 ? 2 : 3);
  }
  expect_same("SELECT * FROM t WHERE n = 5");
  expect_same("SELECT * FROM v0 WHERE count = 4");
  for (const bool ended : {false, true}) {
    if (ended) on_both("ALTER STREAM s ADVANCE WATERMARK TO 'infinity'");
    for (size_t i = 0; i < kViews.size(); ++i) EXPECT_GT(expect_same(fmt::format("SELECT * FROM v{}", i)).size(), 100U);
  }
  EXPECT_EQ(query(*roomy_.client, "SELECT cache_misses FROM freshet.server"), Lines{"0"});
  EXPECT_EQ(query(*tight_.client, "SELECT cache_misses > 1000 FROM freshet.server"), Lines{"t"});
}

TEST_F(MemoryBudget, QueriesTogetherStayWithinTheirPart) {
  SqlClient& client = *tight_.client;
  const std::string sorted = "CURSOR FOR SELECT repeat('x', 1000) || i FROM generate_series(1, 35000) i ORDER BY 1";
  query(client, "BEGIN; DECLARE one " + sorted + "; FETCH 1 FROM one");
  SqlClient other(tight_.server.port());
  EXPECT_EQ(outcome(other, "BEGIN; DECLARE two " + sorted + "; FETCH 1 FROM two"), "53200");
  EXPECT_EQ(query(other, "ROLLBACK; SELECT count(*) FROM generate_series(1, 10)"), Lines{"10"});
  query(client, "COMMIT");
  EXPECT_EQ(outcome(other, "BEGIN; DECLARE two " + sorted + "; FETCH 1 FROM two"), "ok");
}

TEST_F(MemoryBudget, AnEpochThatIsTooLargeEndsItsSubscriptions) {
  SqlClient& writer = *tight_.client;
  query(writer, "CREATE TABLE t (k INT PRIMARY KEY, note TEXT)");
  SqlClient reader(tight_.server.port());
  query(reader, "BEGIN; DECLARE changes CURSOR FOR SUBSCRIBE t");
  query(writer, "INSERT INTO t VALUES (0, 'small')");
  EXPECT_EQ(query(reader, "FETCH 1 FROM changes").size(), 1U);
  query(writer, "INSERT INTO t SELECT i, i || repeat('x', 4000) FROM generate_series(1, 40000) i");
  EXPECT_EQ(outcome(reader, "FETCH 1 FROM changes"), "53200");
  EXPECT_EQ(query(writer, "SELECT count(*) FROM t"), Lines{"40001"});
}

}  // namespace
}  // namespace freshet::testing
