// What a file of SQL cannot show: several sessions at once, the clock, and cached plans.

#include "engine/session.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "functions/text_form.h"

namespace freshet {
namespace {

class Connection : private Client {
 public:
  explicit Connection(Database& database) : session_(database, *this) {}

  /// The rows as `a,b;c,d`, and then the SQLSTATE if it failed.
  std::string operator()(std::string_view sql) {
    text_.clear();
    try {
      session_.execute(sql);
    } catch (const Error& error) {
      text_ += error.code;
    }
    return text_;
  }

  std::vector<Notice> notices;

 private:
  void rows(const Batch& batch, const Formats&) override {
    for (size_t row = 0; row < batch.size; ++row) {
      if (!text_.empty()) text_ += ';';
      for (size_t i = 0; i < batch.columns.size(); ++i) text_ += (i > 0 ? "," : "") + to_text(batch.value(row, i));
    }
  }
  void describe(const ResultColumns&, const Formats&) override {}
  void complete(std::string_view) override {}
  void notice(const Notice& notice) override { notices.push_back(notice); }
  void begin_copy_in(size_t, Format) override {}
  std::optional<std::string_view> read_copy_data() override { return std::nullopt; }
  void begin_copy_out(size_t, Format) override {}
  void write_copy_record(std::string_view) override {}
  void end_copy_out() override {}

  Session session_;
  std::string text_;
};

struct TemporaryFolder {
  std::string path = ::testing::TempDir() + "freshet-XXXXXX";

  TemporaryFolder() { EXPECT_NE(mkdtemp(path.data()), nullptr); }
  ~TemporaryFolder() { std::filesystem::remove_all(path); }
};

class Sessions : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(a("CREATE TABLE t (id INT PRIMARY KEY, tag TEXT UNIQUE, n INT);"
                "INSERT INTO t VALUES (1, 'one', 10), (2, 'two', 20)"),
              "");
  }

  TemporaryFolder folder;
  std::atomic<int64_t> now = 1'700'000'000 * kMicrosPerSecond;
  Database database{{.folder = folder.path, .workers = 2, .clock = [this] { return now.load(); }}};
  Connection a{database};
  Connection b{database};
};

constexpr std::string_view kVersionedTable =
    "CREATE TABLE v (k INT PRIMARY KEY, n INT, ts TIMESTAMP, WATERMARK FOR ts AS ts)";

TEST_F(Sessions, WritersOfVersionsDoNotConflict) {
  ASSERT_EQ(a(kVersionedTable), "");
  EXPECT_EQ(a("BEGIN; INSERT INTO v VALUES (1, 1, '2020-01-01'), (2, 1, '2020-01-01'); SELECT n FROM v"), "1;1");
  EXPECT_EQ(b("INSERT INTO v VALUES (1, 2, '2020-01-02'), (2, 2, '2020-01-01')"), "");
  EXPECT_EQ(a("SELECT k, n FROM v ORDER BY k; COMMIT"), "1,2;2,1");
  EXPECT_EQ(b("SELECT k, n FROM v ORDER BY k"), "1,2;2,1");
}

TEST_F(Sessions, NoUpdateOfAVersionIsLost) {
  ASSERT_EQ(a(kVersionedTable), "");
  ASSERT_EQ(a("INSERT INTO v VALUES (1, 0, '2020-01-01')"), "");
  const auto count = [](Connection& connection) {
    for (int i = 0; i < 20; ++i) EXPECT_EQ(connection("UPDATE v SET n = n + 1"), "");
  };
  std::thread other(count, std::ref(b));
  count(a);
  other.join();
  EXPECT_EQ(a("SELECT n FROM v"), "40");
}

TEST_F(Sessions, AKeyEndsAtTheWatermarkOfTheCommit) {
  ASSERT_EQ(a(kVersionedTable), "");
  ASSERT_EQ(a("INSERT INTO v VALUES (1, 0, '2020-01-01')"), "");
  EXPECT_EQ(a("BEGIN; DELETE FROM v"), "");
  EXPECT_EQ(b("ALTER TABLE v ADVANCE WATERMARK TO '2020-01-05'"), "");
  EXPECT_EQ(a("COMMIT; INSERT INTO v VALUES (1, 1, '2020-01-04')"), "");
  EXPECT_EQ(a("SELECT count(*) FROM v"), "0");
}

TEST_F(Sessions, TheClockNeverMovesBackAndCannotBeSet) {
  const std::string before = a("SELECT now()");
  now -= kMicrosPerDay;
  EXPECT_EQ(b("SELECT now()"), before);
  EXPECT_EQ(a("SET freshet.clock = '2100-01-01'"), "55P02");
}

TEST_F(Sessions, NowIsTheTimeThatAViewHasSeen) {
  ASSERT_EQ(
      a("CREATE STREAM s (ts TIMESTAMPTZ); CREATE VIEW recent AS SELECT * FROM s WHERE ts > now() - INTERVAL '1' HOUR;"
        "INSERT INTO s VALUES (now())"),
      "");
  now += kMicrosPerDay;
  EXPECT_EQ(a("SELECT count(*) FROM recent WHERE ts <= now() - INTERVAL '1' HOUR"), "0");
}

TEST_F(Sessions, AViewWhoseStateGrowsForEverSaysSo) {
  ASSERT_EQ(a("CREATE STREAM s (k INT);"
              "CREATE VIEW bounded WITH (state_ttl = '1 day') AS SELECT k, count(*) FROM s GROUP BY k"),
            "");
  EXPECT_TRUE(a.notices.empty());
  ASSERT_EQ(a("CREATE VIEW growing AS SELECT k, count(*) FROM s GROUP BY k"), "");
  ASSERT_EQ(a.notices.size(), 1);
  EXPECT_NE(a.notices[0].hint.find("state_ttl"), std::string::npos);
}

TEST_F(Sessions, AStateTtlThatCannotApplySaysSo) {
  ASSERT_EQ(a("CREATE STREAM s (id INT);"
              "CREATE VIEW v WITH (state_ttl = '1 day') AS SELECT id FROM s JOIN t USING (id)"),
            "");
  ASSERT_EQ(a.notices.size(), 1);
  EXPECT_NE(a.notices[0].hint.find("state_ttl does not help"), std::string::npos);
}

TEST(Clock, DowntimeIsNotSilence) {
  const TemporaryFolder folder;
  const auto run_from = [&](int64_t days, std::string_view sql) {
    Database database({.folder = folder.path, .clock = [=] { return days * kMicrosPerDay; }, .clock_can_be_set = true});
    return Connection(database)(sql);
  };
  ASSERT_EQ(run_from(0,
                     "CREATE STREAM s (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH (idle_timeout = '1 minute');"
                     "INSERT INTO s VALUES ('1970-01-01')"),
            "");
  EXPECT_EQ(run_from(9, "SET freshet.clock = '1970-01-10 00:05'; SELECT watermark FROM freshet.watermarks"),
            "1970-01-01 00:05:00");
}

TEST_F(Sessions, TheSecondToCommitAChangeToARowFailsWhole) {
  EXPECT_EQ(a("BEGIN; UPDATE t SET n = n + 1"), "");
  EXPECT_EQ(b("UPDATE t SET n = n + 100 WHERE id = 2 RETURNING n"), "120");
  EXPECT_EQ(a("COMMIT"), "40001");
  EXPECT_EQ(a("SELECT n FROM t ORDER BY id"), "10;120");
}

TEST_F(Sessions, UniquenessHoldsAtCommit) {
  EXPECT_EQ(a("BEGIN; INSERT INTO t VALUES (3, 'same', 0)"), "");
  EXPECT_EQ(b("INSERT INTO t VALUES (4, 'same', 0)"), "");
  EXPECT_EQ(a("COMMIT"), "23505");
  EXPECT_EQ(a("SELECT id FROM t WHERE tag = 'same'"), "4");
}

TEST_F(Sessions, AnIndexBindsTheWritesThatWereHeldWhenItWasMade) {
  EXPECT_EQ(a("BEGIN; INSERT INTO t VALUES (3, 'three', 10)"), "");
  EXPECT_EQ(b("CREATE UNIQUE INDEX ON t (n)"), "");
  EXPECT_EQ(a("SELECT id FROM t WHERE n = 10 ORDER BY id"), "1;3");
  EXPECT_EQ(a("COMMIT"), "23505");
}

TEST_F(Sessions, AnUpsertInATransactionThatLosesIsToldToTryAgain) {
  EXPECT_EQ(a("BEGIN; INSERT INTO t VALUES (3, 'a', 1) ON CONFLICT (id) DO UPDATE SET n = 2"), "");
  EXPECT_EQ(b("INSERT INTO t VALUES (3, 'b', 1)"), "");
  EXPECT_EQ(a("COMMIT"), "40001");
}

TEST_F(Sessions, RepeatableReadKeepsItsMomentWhileIndexesComeAndGo) {
  EXPECT_EQ(b("CREATE VIEW v AS SELECT id, n FROM t; CREATE INDEX old ON t (n, id)"), "");
  EXPECT_EQ(a("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t"), "2");
  EXPECT_EQ(b("UPDATE t SET n = 30 - n"), "");
  EXPECT_EQ(b("DROP INDEX old; CREATE UNIQUE INDEX ON t (n); CREATE INDEX ON v (n)"), "");
  EXPECT_EQ(a("SELECT id FROM t WHERE n = 10"), "1");
  EXPECT_EQ(a("SELECT id FROM v WHERE n = 10"), "1");
  EXPECT_EQ(a("DELETE FROM t WHERE n = 10; COMMIT"), "40001");
  EXPECT_EQ(a("SELECT id FROM v WHERE n = 10"), "2");
}

TEST_F(Sessions, RacingUpsertsNeverFailAndEachReturnsOneRow) {
  constexpr size_t kWriters = 4;
  constexpr size_t kKeys = 10;
  constexpr size_t kRepeats = 10;
  std::vector<std::string> returned(kWriters * kKeys * kRepeats);
  {
    std::vector<std::jthread> writers;
    for (size_t writer = 0; writer < kWriters; ++writer) {
      writers.emplace_back([&, writer] {
        Connection connection(database);
        connection("SET synchronous_commit = off");
        for (size_t i = 0; i < kKeys * kRepeats; ++i) {
          returned[i * kWriters + writer] =
              connection("INSERT INTO t VALUES (" + std::to_string(100 + i / kRepeats) +
                         ", NULL, 1) ON CONFLICT (id) DO UPDATE SET n = t.n + 1 RETURNING id, n");
        }
      });
    }
  }
  std::vector<std::string> expected;
  for (size_t i = 0; i < returned.size(); ++i) {
    expected.push_back(std::to_string(100 + i % kKeys) + "," + std::to_string(1 + i / kKeys));
  }
  std::ranges::sort(returned);
  std::ranges::sort(expected);
  EXPECT_EQ(returned, expected);
}

TEST_F(Sessions, RetentionFollowsTheClockAndLeavesViewsAlone) {
  EXPECT_EQ(a("CREATE STREAM s (n INT) WITH (retention = '1 hour'); CREATE VIEW v AS SELECT sum(n) FROM s"), "");
  EXPECT_EQ(a("INSERT INTO s VALUES (1)"), "");
  now += 3000 * kMicrosPerSecond;
  EXPECT_EQ(a("INSERT INTO s VALUES (2)"), "");
  EXPECT_EQ(a("CHECKPOINT; SELECT sum(n) FROM s"), "3");
  now += 3000 * kMicrosPerSecond;
  EXPECT_EQ(a("CHECKPOINT; SELECT sum(n) FROM s"), "2");
  EXPECT_EQ(a("SELECT * FROM v"), "3");
}

TEST_F(Sessions, ACachedPlanTakesNewLiteralsInEachOfItsParts) {
  EXPECT_EQ(a("INSERT INTO t VALUES (1, 'x', 0) ON CONFLICT (id) DO UPDATE SET n = 5 WHERE t.n > 1 RETURNING n + 2"),
            "7");
  EXPECT_EQ(b("INSERT INTO t VALUES (2, 'y', 0) ON CONFLICT (id) DO UPDATE SET n = 6 WHERE t.n > 9 RETURNING n + 3"),
            "9");
  EXPECT_EQ(b("INSERT INTO t VALUES (2, 'y', 0) ON CONFLICT (id) DO UPDATE SET n = 7 WHERE t.n > 9 RETURNING n + 3"),
            "");
}

TEST_F(Sessions, ACachedPlanGoesWithTheDefinitionsThatItUsed) {
  EXPECT_EQ(a("CREATE FUNCTION f(n INT) RETURNS INT RETURN n + 1; CREATE INDEX i ON t (n)"), "");
  EXPECT_EQ(a("SELECT f(id) FROM t WHERE n = 10"), "2");
  EXPECT_EQ(b("CREATE OR REPLACE FUNCTION f(n INT) RETURNS INT RETURN n * 50; DROP INDEX i"), "");
  EXPECT_EQ(a("SELECT f(id) FROM t WHERE n = 20"), "100");
}

}  // namespace
}  // namespace freshet
