// ALTER of sources and sinks while they run.

#include <fmt/format.h>

#include <atomic>
#include <thread>

#include "tests/support/kafka_test.h"
#include "tests/support/sink_targets.h"
#include "tests/support/throwaway_postgres.h"

namespace freshet::testing {
namespace {

using AlterKafka = KafkaTest;
using AlterSink = SinkTest;
using AlterPostgres = PostgresTest;

TEST_F(AlterKafka, ASourceGoesOnFromItsPosition) {
  for (const char* retention : {"1 day", "0"}) {
    const std::string s = fmt::format("s{}", retention[0]);
    kafka_.create_topic(s, 1);
    query(fmt::format("CREATE STREAM {0} (n INT){1}; CREATE VIEW {0}_all AS SELECT count(*), sum(n) FROM {0}", s,
                      with(s, fmt::format("retention = '{}'", retention))));
    kafka_.produce_values(s, numbered(1, 1000));
    query(fmt::format(R"(ALTER STREAM {} SET ("kafka.client.id" = 'renamed', group = 'g'))", s));
    kafka_.produce_values(s, numbered(1001, 2000));
    ASSERT_TRUE(becomes(fmt::format("SELECT count FROM {}_all", s), {"2000"}));

    query(fmt::format("ALTER STREAM {0} ADD m INT DEFAULT 7; CREATE VIEW {0}_new AS SELECT n, m FROM {0} WHERE n < 1",
                      s));
    kafka_.produce_values(s, Lines{R"({"n": 0, "m": 1})", R"({"n": -1})"});
    ASSERT_TRUE(becomes(fmt::format("SELECT count FROM {}_all", s), {"2002"}));
    crash_and_restart();
    EXPECT_EQ(query(fmt::format("SELECT * FROM {}_all", s)), Lines{"2002 2000999"});
    EXPECT_EQ(query(fmt::format("SELECT * FROM {}_new ORDER BY n", s)), (Lines{"-1 7", "0 1"}));
  }
}

TEST_F(AlterKafka, WhatItCannotFollowChangesNothing) {
  kafka_.create_topic("t", 1);
  query("CREATE STREAM s (n INT)" + with("t"));
  kafka_.produce_values("t", numbered(1, 3));
  ASSERT_TRUE(becomes("SELECT count(*) FROM s", {"3"}));
  const Lines definition = query("SHOW CREATE STREAM s");

  MockKafka other_cluster;
  other_cluster.create_topic("t", 1);
  EXPECT_EQ(outcome(fmt::format("ALTER STREAM s SET (brokers = '{}')", other_cluster.brokers())), "55000");
  EXPECT_EQ(outcome("ALTER STREAM s SET (topic = 'u')"), "0A000");
  EXPECT_TRUE(contains(refusal("ALTER STREAM s SET (start = 'latest')"), "RESET TO"));
  EXPECT_EQ(outcome("ALTER STREAM s SET (brokerz = 'x')"), "22023");
  EXPECT_EQ(outcome("ALTER STREAM s RESET (brokers)"), "22023");
  query("CREATE ROLE app; ALTER STREAM s OWNER TO app; SET ROLE app");
  EXPECT_EQ(outcome("ALTER STREAM s SET (group = 'g')"), "42501");
  EXPECT_EQ(query("SHOW CREATE STREAM s"), definition);

  query("ALTER STREAM s SET (retention = '1 day')");
  kafka_.produce_values("t", numbered(4, 5));
  EXPECT_TRUE(becomes("SELECT count(*) FROM s", {"5"}));
}

TEST_F(AlterSink, GeneratedRowsTakeANewRate) {
  query(R"(CREATE STREAM s (n INT) WITH (connector = 'datagen', rows_per_second = 1, rows = 5000, "n.sequence" = 1))");
  query("ALTER STREAM s SET (rows_per_second = 1000000)");
  EXPECT_SOON(query("SELECT count(*), count(DISTINCT n) FROM s"), {"5000 5000"});
}

TEST_F(AlterSink, AWebhookMovesWithNoAlertLostOrRepeated) {
  std::atomic<int> arrived = 0;
  const MockHttpServer slow([&](const MockHttpServer::Request& request) {
    if (request.method == "POST" && ++arrived == 1) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return MockHttpServer::Response{.status = arrived > 1 ? 503 : 200};
  });
  query("CREATE STREAM s (n INT)");
  query(fmt::format("CREATE SINK k FROM s WITH (connector = 'webhook', url = '{}', batch_size = 1)", slow.url()));
  query("INSERT INTO s VALUES (1), (2)");
  ASSERT_TRUE(eventually([&] { return arrived > 0; }));

  query(fmt::format(R"(ALTER SINK k SET (url = '{}/hunter2', "header.Authorization" = 'Bearer hunter3'))",
                    receiver_.url()));
  query("ALTER STREAM s ADD m INT; INSERT INTO s VALUES (3, 0)");
  EXPECT_SOON(receiver_.changes(), {"+2", "+3"});
  EXPECT_EQ(receiver_.requests().back().headers.at("authorization"), "Bearer hunter3");
  EXPECT_EQ(query("SHOW CREATE SINK k"),
            Lines{fmt::format("CREATE SINK k FROM s WITH (connector = 'webhook', url = '{}/********', batch_size = 1, "
                              "\"header.Authorization\" = '********')",
                              receiver_.url())});
  EXPECT_FALSE(contains(server_.log(), "hunter"));
  for (const char* option : {"batch_size = 2", "key = 'n'", "snapshot = false", "connector = 'file'"}) {
    EXPECT_EQ(outcome(fmt::format("ALTER SINK k SET ({})", option)), "0A000") << option;
  }
}

TEST_F(AlterSink, FilesKeepTheirPlaceAndOnErrorLetsASinkGo) {
  query("CREATE STREAM s (n INT); CREATE VIEW v WITH (on_error = 'fail') AS SELECT 6 / n AS n FROM s");
  query("CREATE SINK k FROM v" + file());
  query("INSERT INTO s VALUES (1)");
  EXPECT_SOON(published_lines(out_), {R"({"n":6})"});
  query("INSERT INTO s VALUES (0), (2), (3)");
  query("ALTER SINK k SET (roll_rows = 1, spool_bytes = '1GB')");
  EXPECT_EQ(status("state"), Lines{"held"});
  query("ALTER VIEW v RESET (on_error)");
  kill_and_restart();
  EXPECT_SOON(published_lines(out_), {R"({"n":6})", R"({"n":3})", R"({"n":2})"});
  EXPECT_EQ(published_files(out_).size(), 3);
  EXPECT_EQ(outcome("ALTER SINK k SET (format = 'csv')"), "0A000");
}

TEST_F(AlterPostgres, AMirrorLoadsANewColumnAndSharesANewDsn) {
  remote(
      "CREATE TABLE a (id INT PRIMARY KEY, n INT); CREATE TABLE b (id INT PRIMARY KEY); INSERT INTO a VALUES (1, 2)");
  query("CREATE TABLE a (id INT PRIMARY KEY)" + from("a") + "; CREATE TABLE b (id INT PRIMARY KEY)" + from("b"));
  query("CREATE VIEW ids AS SELECT * FROM a");
  ASSERT_TRUE(agree("SELECT id FROM a"));
  EXPECT_TRUE(refusal("ALTER TABLE a ADD missing INT").starts_with("42703"));
  query("ALTER TABLE a ADD n INT");
  EXPECT_TRUE(agree("SELECT * FROM a"));

  query(fmt::format("ALTER TABLE b SET (dsn = 'connect_timeout=9 {}')", postgres_.dsn()));
  EXPECT_TRUE(contains(query("SHOW CREATE TABLE a").at(0), "connect_timeout=9"));
  EXPECT_FALSE(contains(query("SHOW CREATE TABLE a").at(0), postgres_.password()));
  remote("INSERT INTO a VALUES (3, 4); INSERT INTO b VALUES (5)");
  EXPECT_TRUE(agree("SELECT * FROM a, b"));
  EXPECT_TRUE(agree("SELECT * FROM ids", "SELECT id FROM a"));
}

}  // namespace
}  // namespace freshet::testing
