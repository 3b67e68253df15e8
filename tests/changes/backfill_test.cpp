// Backfills beside live work. A result is compared with its query run from scratch, or with a twin of the view that was
// there all along. One with a rate of 1 would take minutes, so no test depends on timing.

#include <thread>

#include "tests/changes/fixture.h"

namespace freshet::testing {
namespace {

constexpr const char* kTotals = "SELECT k, count(*) AS n, sum(v) AS total FROM s GROUP BY k";
const std::string kEndless = fmt::format("CREATE VIEW slow WITH (backfill_rate = 1) AS {}", kTotals);

class Backfill : public ChangeTest {
 protected:
  void SetUp() override {
    start({"--clock", "manual"});
    query(R"(SET freshet.clock = '2024-01-01 00:00:00+00';
             CREATE STREAM s (k INT, v INT);
             CREATE VIEW fresh AS SELECT count(*) AS n FROM s;
             CREATE TABLE t (k INT PRIMARY KEY, v INT);
             INSERT INTO s SELECT i % 7, i FROM generate_series(1, 1000) i;
             INSERT INTO t SELECT i, 0 FROM generate_series(1, 1000) i)");
  }

  /// Builds `sql` for about a second, and does `meanwhile` after the snapshot is pinned.
  void expect_as_twin(const std::string& sql, const Lines& meanwhile, const std::string& options = "") {
    query(fmt::format("CREATE VIEW twin WITH (on_error = 'skip'{}) AS {}", options, sql));
    const auto creation = begin(fmt::format("CREATE VIEW late WITH (backfill_rate = 1000{}) AS {}", options, sql));
    for (const std::string& statement : meanwhile) query(statement);
    ASSERT_EQ(creation->outcome(), "ok");
    EXPECT_EQ(mismatches("TABLE late", "TABLE twin"), Lines{});
    const Lines shown = sorted(query("TABLE late"));
    EXPECT_FALSE(shown.empty());
    kill_and_restart({"--clock", "manual"});
    EXPECT_EQ(sorted(query("TABLE late")), shown);
  }
};

TEST_F(Backfill, OtherViewsStayFreshAndWritersGoOn) {
  const auto creation = begin(kEndless);
  for (int i = 1; i <= 20; ++i) {
    query("INSERT INTO s VALUES (1, 1)");
    EXPECT_EQ(query("TABLE fresh"), Lines{std::to_string(1000 + i)});
  }
  query("CREATE VIEW other AS SELECT max(v) FROM s; CHECKPOINT");
  EXPECT_EQ(query("TABLE other"), Lines{"1000"});
  EXPECT_SOON(query("SELECT name, kind, phase, rows_read < 1000, rows_total, backlog_rows FROM freshet.backfills"),
              {"slow view reading t 1000 20"});
  query("DROP VIEW slow");
  EXPECT_EQ(creation->outcome(), "57014");
  EXPECT_EQ(query("TABLE freshet.backfills"), Lines{});
}

TEST_F(Backfill, NothingReadsAViewUntilItIsWhole) {
  const auto creation = begin(kEndless);
  for (const char* sql : {"TABLE slow", "COPY slow TO STDOUT", "SUBSCRIBE slow", "CREATE VIEW above AS TABLE slow",
                          "CREATE INDEX ON slow (k)"}) {
    EXPECT_EQ(outcome(sql), "55000") << sql;
  }
  EXPECT_EQ(outcome("CREATE SINK k FROM slow" + file()), "55000");
  EXPECT_EQ(outcome("CREATE VIEW slow AS SELECT 1"), "42P07");
  EXPECT_EQ(outcome(fmt::format("CREATE OR REPLACE VIEW slow AS {}", kTotals)), "55006");
  for (const std::string& name :
       query("SELECT schema_name || '.' || name FROM freshet.relations WHERE kind LIKE 'sys%'")) {
    EXPECT_EQ(outcome("TABLE " + name), "ok") << name;
  }
  EXPECT_EQ(outcome("DROP STREAM s"), "2BP01");
  query("DROP STREAM s CASCADE");
  EXPECT_EQ(creation->outcome(), "57014");
}

TEST_F(Backfill, ACancelOrATimeoutLeavesNothing) {
  const auto creation = begin(kEndless);
  query(fmt::format("SELECT pg_cancel_backend({})", creation->pid()));
  EXPECT_EQ(creation->outcome(), "57014");
  EXPECT_EQ(outcome("TABLE slow"), "42P01");

  const slt::Reply timed_out = client_->execute("SET statement_timeout = '50ms';" + kEndless);
  EXPECT_EQ(timed_out.error.value().code, "57014");
  EXPECT_EQ(timed_out.notices, Lines{});
  kill_and_restart();
  EXPECT_EQ(outcome("TABLE slow"), "42P01");
  EXPECT_EQ(query("TABLE freshet.backfills"), Lines{});
}

TEST_F(Backfill, FewRowsThatAreMuchWorkDoNotStopWriters) {
  const auto creation =
      begin("CREATE VIEW slow AS SELECT count(*) FROM t a, t b, t c, t d WHERE a.k + b.k <> c.k + d.k");
  query("INSERT INTO s VALUES (1, 1); DROP VIEW slow");
  EXPECT_EQ(creation->outcome(), "57014");
}

TEST_F(Backfill, GoesOnAfterARestart) {
  const auto creation = begin(fmt::format("CREATE VIEW slow WITH (backfill_rate = 1000) AS {}", kTotals));
  query("INSERT INTO s VALUES (1, 1)");
  kill_and_restart();
  query("INSERT INTO s VALUES (2, 2); CHECKPOINT");
  kill_and_restart();
  client_.reset();
  server_.stop();
  start();
  query("INSERT INTO s VALUES (3, 3)");
  wait_for_backfills();
  EXPECT_EQ(mismatches("TABLE slow", kTotals), Lines{});
}

TEST_F(Backfill, OutlivesItsSession) {
  const auto creation = begin(fmt::format("CREATE VIEW slow WITH (backfill_rate = 1000) AS {}", kTotals));
  query(fmt::format("SELECT pg_terminate_backend({})", creation->pid()));
  wait_for_backfills();
  EXPECT_EQ(mismatches("TABLE slow", kTotals), Lines{});
}

TEST_F(Backfill, ABigViewCatchesUpWithSteadyWriters) {
  query("INSERT INTO s SELECT i % 5000, i FROM generate_series(1, 100000) i");
  const std::string sql =
      "SELECT s.k, count(*) AS n, sum(s.v + t.v) AS total FROM s LEFT JOIN t USING (k) GROUP BY s.k";
  {
    const auto write = [port = server_.port()](const std::stop_token& stop, const char* statement) {
      for (SqlClient writer(port); !stop.stop_requested();) EXPECT_EQ(testing::outcome(writer, statement), "ok");
    };
    const std::jthread inserts(write, "INSERT INTO s SELECT i, i FROM generate_series(900, 1400) i");
    const std::jthread updates(write, "UPDATE t SET v = v + 1 WHERE k BETWEEN 10 AND 20");
    query("CREATE VIEW big AS " + sql);
    EXPECT_EQ(mismatches("TABLE big", sql), Lines{});
  }
  kill_and_restart();
  EXPECT_EQ(mismatches("TABLE big", sql), Lines{});
}

TEST_F(Backfill, AnIndexTakesInWhatIsWrittenWhileItIsBuilt) {
  query(R"(INSERT INTO t SELECT i, 0 FROM generate_series(1001, 20000) i; UPDATE t SET v = k;
           CREATE VIEW copy AS SELECT k, v FROM t)");
  {
    const std::jthread updates([port = server_.port()](const std::stop_token& stop) {
      SqlClient writer(port);
      for (int k = 1; !stop.stop_requested(); k = k % 20000 + 1) {
        EXPECT_EQ(testing::outcome(writer, fmt::format("UPDATE t SET v = v + 20000 WHERE k = {}", k)), "ok");
      }
    });
    query("CREATE UNIQUE INDEX ON t (v); CREATE INDEX ON copy (v)");
  }
  EXPECT_EQ(mismatches("SELECT * FROM t WHERE v > 0", "TABLE t"), Lines{});
  EXPECT_EQ(mismatches("SELECT * FROM copy WHERE v > 0", "TABLE t"), Lines{});
  EXPECT_EQ(outcome("INSERT INTO t SELECT 0, v FROM t WHERE k = 1"), "23505");
}

TEST_F(Backfill, MissesNothingOfAStreamThatKeepsNoRows) {
  query("CREATE STREAM passing (k INT) WITH (retention = '0')");
  expect_as_twin("SELECT k, count(*) FROM passing JOIN t USING (k) GROUP BY k",
                 {"INSERT INTO passing VALUES (1), (2)", "DELETE FROM t WHERE k = 2",
                  "INSERT INTO passing SELECT i % 50 FROM generate_series(1, 300000) i"});
}

TEST_F(Backfill, KeepsWhatExpiresMeanwhile) {
  expect_as_twin(kTotals,
                 {"INSERT INTO s VALUES (8, 8)", "SET freshet.clock = '2024-02-01 00:00:00+00'", "CHECKPOINT"});
  EXPECT_EQ(query("SELECT count(*) FROM s"), Lines{"0"});
  EXPECT_EQ(query("SELECT sum(n) FROM late"), Lines{"1001"});
}

TEST_F(Backfill, LooksUpTheRowsThatEachEventMet) {
  query("CREATE STREAM events (k INT)");
  expect_as_twin("SELECT e.k, t.v FROM events e JOIN t FOR SYSTEM_TIME AS OF PROCTIME() ON t.k = e.k",
                 {"INSERT INTO events VALUES (1)", "UPDATE t SET v = 1", "INSERT INTO events VALUES (1)",
                  "UPDATE t SET v = 2", "INSERT INTO events VALUES (1)", "DELETE FROM t"});
  EXPECT_EQ(sorted(query("TABLE late")), (Lines{"1 0", "1 1", "1 2"}));
}

TEST_F(Backfill, FollowsTheClock) {
  expect_as_twin(kTotals,
                 {"SET freshet.clock = '2024-01-01 00:30:00+00'", "INSERT INTO s VALUES (1, 1)",
                  "SET freshet.clock = '2024-01-01 01:10:00+00'", "INSERT INTO s VALUES (2, 2)"},
                 ", state_ttl = '1 hour'");
  EXPECT_EQ(query("SELECT n FROM late WHERE k = 2"), Lines{"1"});
}

TEST_F(Backfill, FindsMatchesThatSpanItsSnapshot) {
  query(R"(CREATE STREAM e (k INT, ts TIMESTAMP, WATERMARK FOR ts AS ts);
           INSERT INTO e SELECT i % 400, TIMESTAMP '2020-01-01' + i * INTERVAL '1 ms' FROM generate_series(1, 1000) i)");
  expect_as_twin(
      R"(SELECT window_start, count(*) FROM TUMBLE((SELECT * FROM e MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts
                      MEASURES MATCH_ROWTIME() AS at PATTERN (a{3}) WITHIN INTERVAL '1' MINUTE DEFINE a AS true)),
                    at, INTERVAL '1' SECOND) GROUP BY window_start, window_end EMIT FINAL)",
      {"INSERT INTO e VALUES (300, '2020-01-01 00:00:05'), (301, '2020-01-01 00:00:06')",
       "ALTER STREAM e ADVANCE WATERMARK TO '2020-01-01 00:10:00'"});
  EXPECT_EQ(query("SELECT sum(count) FROM late"), Lines{"202"});
}

TEST_F(Backfill, FollowsAViewThatIsReplacedMeanwhile) {
  query("CREATE VIEW below AS SELECT k, v FROM t");
  expect_as_twin(
      "SELECT count(*), sum(v) FROM below",
      {"CREATE OR REPLACE VIEW below AS SELECT k, v + 1 AS v, 0 AS more FROM t", "DELETE FROM t WHERE k > 10"});
  EXPECT_EQ(query("TABLE late"), Lines{"10 10"});
}

TEST_F(Backfill, ASinkStartsFromALargeSnapshot) {
  query("INSERT INTO t SELECT i, 0 FROM generate_series(1001, 40000) i");
  const auto creation = begin("CREATE SINK k FROM t" + webhook());
  query("UPDATE t SET v = 1 WHERE k <= 3; DELETE FROM t WHERE k = 4");
  ASSERT_EQ(creation->outcome(), "ok");
  kill_and_restart();
  query("DELETE FROM t WHERE k = 5");
  EXPECT_SOON(status("lag"), {"0"});
  EXPECT_TRUE(fold(receiver_.changes()) == sorted(query("TABLE t")));
}

TEST_F(Backfill, StateIsWholeAfterACrashBeforeTheFirstCheckpoint) {
  const std::string joined = "SELECT s.k, s.v, t.v AS w FROM s JOIN t USING (k)";
  query(fmt::format("CREATE VIEW totals AS {}; CREATE VIEW joined AS {}", kTotals, joined));
  query("INSERT INTO s VALUES (1, 5); UPDATE t SET v = 9 WHERE k = 2");
  kill_and_restart();
  query("INSERT INTO s VALUES (2, 6); UPDATE t SET v = 8 WHERE k = 1; DELETE FROM t WHERE k = 3");
  EXPECT_EQ(mismatches("TABLE totals", kTotals), Lines{});
  EXPECT_EQ(mismatches("TABLE joined", joined), Lines{});
}

}  // namespace
}  // namespace freshet::testing
