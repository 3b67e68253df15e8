// A large write to a stream that keeps no rows logs only the columns that views read. Whatever needs the others gets
// them.

#include <fmt/format.h>

#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

constexpr int64_t kRows = 60'000;
constexpr int64_t kNoteBytes = 96;
constexpr const char* kFigures =
    "SELECT count(*), sum(n), count(*) FILTER (WHERE note = repeat(md5(n::text), 3)) FROM ";

/// The parameter is the memory budget, under the smaller of which the other columns wait in a file.
class UnreadColumns : public ServerTest, public ::testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    start({"--memory", GetParam()});
    query(R"(CREATE STREAM s (n INT, note TEXT, ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH (retention = '0');
             CREATE VIEW total AS SELECT count(*) AS rows, sum(n) AS n FROM s)");
  }

  static std::string insert(std::string_view stream = "s", std::string_view more = ", TIMESTAMP '2024-01-02'") {
    return fmt::format("INSERT INTO {} SELECT n, repeat(md5(n::text), 3){} FROM generate_series(1, {}) AS n", stream,
                       more, kRows);
  }

  static Lines whole() { return {fmt::format("{0} {1} {0}", kRows, kRows * (kRows + 1) / 2)}; }
  Lines figures(const std::string& relation) { return query(kFigures + relation); }

  /// Runs `meanwhile` between the write and its commit.
  void write_around(const std::string& meanwhile) {
    SqlClient writer(server_.port());
    testing::query(writer, "BEGIN; " + insert());
    query(meanwhile);
    testing::query(writer, "COMMIT");
  }

  void crash() {
    server_.kill();
    start({"--memory", GetParam()});
  }
};

TEST_P(UnreadColumns, AreNotLoggedAndNotMissedInARecovery) {
  query(insert());
  uintmax_t bytes = 0;
  for (const auto& file : fs::directory_iterator(server_.data() / "rows")) bytes += file.file_size();
  EXPECT_LT(bytes, kRows * kNoteBytes / 10);
  crash();
  EXPECT_EQ(query("SELECT * FROM total"), Lines{fmt::format("{} {}", kRows, kRows * (kRows + 1) / 2)});
}

TEST_P(UnreadColumns, ReachAViewThatIsCreatedBeforeTheCommit) {
  write_around("CREATE VIEW notes AS SELECT n, note FROM s");
  EXPECT_EQ(figures("notes"), whole());
  crash();
  EXPECT_EQ(figures("notes"), whole());
}

TEST_P(UnreadColumns, AreKeptIfTheStreamBeginsToKeepRows) {
  write_around("ALTER STREAM s SET (retention = '1 day')");
  crash();
  EXPECT_EQ(figures("s"), whole());
}

TEST_P(UnreadColumns, StayWithRowsThatTurnOutLate) {
  write_around("ALTER STREAM s ADVANCE WATERMARK TO '2024-01-03'");
  crash();
  EXPECT_EQ(figures("s_late"), whole());
}

TEST_P(UnreadColumns, ReachASubscriber) {
  SqlClient reader(server_.port());
  testing::query(reader, "DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE s WITH (progress); FETCH 1 FROM c");
  query(insert());
  testing::query(reader, fmt::format("MOVE {} FROM c", kRows - 1));
  const std::string note = query(fmt::format("SELECT repeat(md5('{}'), 3)", kRows)).at(0);
  EXPECT_TRUE(contains(testing::query(reader, "FETCH 1 FROM c").at(0), fmt::format("{} {}", kRows, note)));
}

TEST_P(UnreadColumns, AndOthersGetTheTimeOfTheirCommit) {
  server_.kill();
  start({"--memory", GetParam(), "--clock", "manual=2100-01-01 00:00:00+00"});
  query(R"(CREATE STREAM passing (n INT, note TEXT, arrived AS PROCTIME()) WITH (retention = '0');
           CREATE STREAM kept (n INT, note TEXT, arrived AS PROCTIME());
           CREATE VIEW times AS SELECT arrived, count(*) FROM passing GROUP BY arrived)");
  query(insert("passing", "") + ";" + insert("kept", ""));
  const Lines expected{fmt::format("2100-01-01 00:00:00+00 {}", kRows)};
  for (const char* before : {"SELECT 1", "CHECKPOINT", "SELECT 1"}) {
    query(before);
    EXPECT_EQ(query("SELECT * FROM times"), expected);
    EXPECT_EQ(query("SELECT arrived, count(*) FROM kept GROUP BY arrived"), expected);
    crash();
  }
}

INSTANTIATE_TEST_SUITE_P(, UnreadColumns, ::testing::Values("1GB", "32MB"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace freshet::testing
