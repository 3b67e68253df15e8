// Sinks into a real PostgreSQL. Starting one is slow, so each test has several parts.

#include <fmt/format.h>

#include <csignal>

#include "tests/support/throwaway_postgres.h"

namespace freshet::testing {
namespace {

class PostgresSink : public PostgresTest {
 protected:
  ::testing::AssertionResult fails(std::string_view cause) {
    return shows("SELECT last_error FROM freshet.sinks", cause);
  }

  bool waits_for_a_lock() { return !remote("SELECT 1 FROM pg_locks WHERE NOT granted").empty(); }
};

TEST_F(PostgresSink, AppliesEveryKindOfChange) {
  remote("CREATE TABLE typed " + kTypedColumns);
  query("CREATE TABLE typed " + kTypedColumns);
  query(kTypedRows);
  query("CREATE SINK typed_out FROM typed" + into("typed"));
  EXPECT_TRUE(agree("SELECT * FROM typed"));

  // Rows that stay are updated in place, and keep the values of other columns.
  remote(R"(CREATE TABLE "Shifted {}" ("v{0}" INT, note TEXT DEFAULT 'new', id BIGINT PRIMARY KEY))");
  query(
      R"(CREATE TABLE shifted (id INT PRIMARY KEY, "v{0}" INT); INSERT INTO shifted SELECT n, n FROM generate_series(1, 10000) n)");
  query("CREATE SINK shifted_out FROM shifted" + into(R"("Shifted {}")"));
  const std::string shifted = R"(SELECT id, "v{0}" FROM "Shifted {}")";
  EXPECT_TRUE(agree("SELECT * FROM shifted", shifted));
  remote(R"(UPDATE "Shifted {}" SET note = 'old')");
  query("UPDATE shifted SET id = id + 1");
  EXPECT_TRUE(agree("SELECT * FROM shifted", shifted));
  EXPECT_EQ(remote(R"(SELECT id FROM "Shifted {}" WHERE note = 'new')"), Lines{"10001"});

  remote(R"(CREATE TABLE groups (a INT, b TEXT, n BIGINT); CREATE TABLE log (a INT, b TEXT);
            CREATE TABLE latest (a INT UNIQUE, b TEXT);
            CREATE TABLE bag (a INT, b TEXT, j JSON) PARTITION BY LIST (a);
            CREATE TABLE bag1 PARTITION OF bag FOR VALUES IN (1); CREATE TABLE bag2 PARTITION OF bag DEFAULT)");
  query(R"(CREATE TABLE t (id INT PRIMARY KEY, a INT, b TEXT); CREATE STREAM log (a INT, b TEXT);
           CREATE VIEW groups AS SELECT a, b, count(*) AS n FROM t GROUP BY a, b HAVING count(*) > 1;
           CREATE VIEW bag AS SELECT a, b, '{}'::json AS j FROM t)");
  query("CREATE SINK groups_out FROM groups" + into("groups"));
  query("CREATE SINK bag_out FROM bag" + into("bag"));
  query("CREATE SINK log_out FROM log" + into("log"));
  query("CREATE SINK latest_out FROM log" + into("latest", "key = 'a'"));
  Random random(setting("FRESHET_TEST_SEED", 1));
  std::map<std::string, std::string> latest;
  for (int round = 0; round < 6; ++round) {
    const bool pauses = round % 2 == 1;  // Then one transaction has many epochs.
    const auto alter_all = [&](const char* verb) {
      for (const char* sink : {"groups", "bag", "latest"}) query(fmt::format("ALTER SINK {}_out {}", sink, verb));
    };
    if (pauses) alter_all("PAUSE");
    for (int step = 0; step < 40; ++step) {
      const std::string a = std::array{"1", "2", "NULL"}[random.between(0, 2)];
      const std::string b = std::array{"'x'", "''", "NULL"}[random.between(0, 2)];
      query(fmt::format("DELETE FROM t WHERE id = {}", random.between(1, 30)));
      query(fmt::format(R"(INSERT INTO t VALUES ({0}, {1}, {2}) ON CONFLICT (id) DO UPDATE SET a = {1}, b = {2};
                           INSERT INTO log VALUES ({1}, 'first'), ({1}, {2}))",
                        random.between(1, 30), a, b));
      latest[a] = fmt::format("({}::int, {}::text)", a, b);
    }
    if (pauses) alter_all("RESUME");
    for (const std::string table : {"groups", "bag", "log"}) ASSERT_TRUE(agree("SELECT * FROM " + table)) << table;
    ASSERT_TRUE(
        agree(fmt::format("VALUES {}, {}, {}", latest["1"], latest["2"], latest["NULL"]), "SELECT * FROM latest"));
  }
  EXPECT_EQ(query("SELECT name, last_error FROM freshet.sinks WHERE last_error IS NOT NULL"), Lines{});
  query("DROP SINK log_out");
  EXPECT_EQ(remote("SELECT count(*) FROM freshet_progress"), Lines{"5"});
}

TEST_F(PostgresSink, RefusesAtCreateAndRidesOutTrouble) {
  query(R"(CREATE TABLE t (id INT PRIMARY KEY, "Price" NUMERIC(8,2)); CREATE STREAM s (n INT))");
  remote(R"(CREATE TABLE narrow (id INT); CREATE TABLE wrong (id INT, "Price" DATE);
            CREATE TABLE needy (id INT, "Price" NUMERIC, more INT NOT NULL); CREATE TABLE s (n INT CONSTRAINT small CHECK (n < 100));
            RESET ROLE; CREATE TABLE foreign_owned (id INT, "Price" NUMERIC); SET ROLE app)");
  const std::string create = "CREATE SINK k FROM t";
  const std::string cases[][3] = {{create + into("nowhere"), "42P01",
                                   R"(CREATE TABLE nowhere (id integer, "Price" numeric(8,2), PRIMARY KEY (id));)"},
                                  {create + into("narrow"), "42703", "has no column \"Price\""},
                                  {create + into("wrong"), "42804", "numeric(8,2) here, but date"},
                                  {create + into("needy"), "23502", "\"more\""},
                                  {create + into("foreign_owned"), "42501", "permission denied"},
                                  {"CREATE SINK k FROM s" + into("s", "partition_by = 'n'"), "0A000", "partition_by"},
                                  {create + from("narrow"), "0A000", "Use connector 'postgres'"}};
  for (const auto& [sql, code, cause] : cases) {
    const std::string report = refusal(sql);
    EXPECT_TRUE(report.starts_with(code) && contains(report, cause)) << sql << "\n" << report;
  }

  query("CREATE SINK k FROM s" + into("s"));
  query("INSERT INTO s VALUES (1), (100)");
  EXPECT_TRUE(fails("violates check constraint"));
  EXPECT_EQ(remote("SELECT * FROM s"), Lines{});
  remote("ALTER TABLE s DROP CONSTRAINT small");
  EXPECT_TRUE(agree("SELECT * FROM s"));

  // As if a second copy of the server had delivered the next row first.
  remote("INSERT INTO s VALUES (2); UPDATE freshet_progress SET position = position + 1");
  query("INSERT INTO s VALUES (2), (3)");
  EXPECT_TRUE(fails("another writer"));
  EXPECT_TRUE(agree("SELECT * FROM s"));

  // As if PostgreSQL had been restored from a backup.
  remote("UPDATE freshet_progress SET position = position - 1");
  query("INSERT INTO s VALUES (3)");
  EXPECT_TRUE(fails("has lost changes"));
  remote("UPDATE freshet_progress SET position = position + 1");
  EXPECT_TRUE(agree("SELECT * FROM s"));

  // A session that answers nothing holds up neither PAUSE nor a shutdown.
  for (const bool restarts : {false, true}) {
    const pid_t backend = std::stoi(remote("RESET ROLE; SELECT pid FROM pg_stat_activity WHERE usename = 'app'").at(0));
    SqlClient locker = postgres_.connect();
    testing::query(locker, "BEGIN; LOCK s");
    query("INSERT INTO s VALUES (4)");
    ASSERT_TRUE(eventually([&] { return waits_for_a_lock(); }));
    kill(backend, SIGSTOP);
    if (restarts) {
      TearDown();
      start();
    } else {
      query("ALTER SINK k PAUSE");
      query("ALTER SINK k RESUME");
    }
    kill(backend, SIGCONT);
    testing::query(locker, "COMMIT");
    EXPECT_TRUE(agree("SELECT * FROM s"));
  }

  postgres_.stop();
  query("INSERT INTO s VALUES (5)");
  EXPECT_TRUE(shows("SELECT state FROM freshet.sinks", "retrying"));
  EXPECT_FALSE(contains(server_.log(), postgres_.password()));
  query("DROP SINK k");
}

}  // namespace
}  // namespace freshet::testing
