// Quotas between tenants that work at the same time. sql-tests/access/quotas.slt has the rules of one.

#include <fmt/format.h>

#include <future>

#include "tests/http/fixture.h"
#include "tests/support/sink_targets.h"

namespace freshet::testing {
namespace {

class Quota : public SinkTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE ROLE ann LOGIN; CREATE ROLE bob LOGIN; GRANT CREATE ON SCHEMA public TO PUBLIC");
    as("ann", "CREATE STREAM a (n INT); CREATE TABLE t (n INT PRIMARY KEY)");
    as("bob", "CREATE STREAM b (n INT); GRANT SELECT, INSERT ON b TO ann");
  }

  Lines as(std::string_view role, const std::string& sql) {
    SqlClient client(server_.port(), role);
    return testing::query(client, sql);
  }

  std::future<std::string> begin_as_ann(std::string sql, std::string input = {}) {
    return std::async(std::launch::async, [=, port = server_.port()] {
      SqlClient client(port, "ann");
      return testing::outcome(client, sql, input);
    });
  }

  bool comes_to_wait(int rows) {
    return eventually(
        [&] { return query(fmt::format("SELECT waiting_rows > {} FROM freshet.quotas", rows)) == Lines{"t"}; });
  }

  static std::string thousand(std::string_view form) {
    std::string lines;
    for (int n = 0; n < 1000; ++n) lines += fmt::format(fmt::runtime(form), n);
    return lines;
  }
};

TEST_F(Quota, EveryWayInWaitsUntilTheRateIsRaised) {
  query("CREATE ROLE free; GRANT free TO ann; GRANT INSERT ON b TO free; ALTER ROLE ann QUOTA (ingest_rate = 1)");
  std::vector<std::future<std::string>> writers;
  writers.push_back(begin_as_ann("INSERT INTO a SELECT generate_series(1, 1000)"));
  writers.push_back(begin_as_ann("INSERT INTO t SELECT generate_series(1, 1000) ON CONFLICT DO NOTHING"));
  writers.push_back(begin_as_ann("COPY a FROM STDIN", thousand("{}\n")));
  writers.push_back(begin_as_ann("SET ROLE free; INSERT INTO b SELECT generate_series(1, 1000)"));
  RawHttp poster(http_port_of(server_));
  poster.send(http_post("/v1/streams/a", thousand("{{\"n\": {}}}\n")));
  EXPECT_TRUE(comes_to_wait(4000));

  as("bob", "INSERT INTO b VALUES (0); CREATE TABLE u (n INT); INSERT INTO u VALUES (0)");
  const std::string counts = "SELECT (SELECT count(*) FROM a), (SELECT count(*) FROM t), (SELECT count(*) FROM b)";
  EXPECT_EQ(query(counts), Lines{"0 0 1"});
  query("ALTER ROLE ann QUOTA (ingest_rate = 1000000)");
  for (auto& writer : writers) EXPECT_EQ(writer.get(), "ok");
  EXPECT_EQ(poster.answer().outcome(), "200");
  EXPECT_EQ(query(counts), Lines{"3000 1000 1001"});
}

TEST_F(Quota, RowsTakeTheirTimeAndAWaitCanBeCancelled) {
  query("ALTER ROLE ann QUOTA (ingest_rate = 1000)");
  const auto began = std::chrono::steady_clock::now();
  auto writer = begin_as_ann("INSERT INTO a SELECT generate_series(1, 1300)");
  EXPECT_EQ(writer.get(), "ok");
  EXPECT_GE(std::chrono::steady_clock::now() - began, std::chrono::milliseconds(250));

  query("ALTER ROLE ann QUOTA (ingest_rate = 1)");
  writer = begin_as_ann("INSERT INTO a SELECT generate_series(1, 2000)");
  EXPECT_TRUE(comes_to_wait(0));
  query("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE usename = 'ann'");
  EXPECT_EQ(writer.get(), "57014");
  EXPECT_EQ(query("SELECT waiting_rows, (SELECT count(*) FROM a) FROM freshet.quotas"), Lines{"0 1300"});
}

TEST_F(Quota, ASourceWaitsAndLosesNothing) {
  query(R"(CREATE STREAM g (n INT) WITH (connector = 'datagen', rows = 0, rows_per_second = 20000, "n.sequence" = 1);
           ALTER STREAM g OWNER TO ann; ALTER ROLE ann QUOTA (ingest_rate = 1); ALTER STREAM g SET (rows = 30000))");
  EXPECT_TRUE(comes_to_wait(0));
  query("ALTER ROLE ann QUOTA (ingest_rate = unlimited, state_bytes = 100)");
  EXPECT_SOON(query("SELECT state, last_error LIKE '%quota%' FROM freshet.sources"), {"retrying t"});
  EXPECT_EQ(query("SELECT count(*) < 30000 FROM g"), Lines{"t"});
  query("ALTER ROLE ann QUOTA (state_bytes = '1GB')");
  EXPECT_SOON(query("SELECT count(*), count(DISTINCT n) FROM g"), {"30000 30000"});
}

TEST_F(Quota, AViewThatOutgrowsItOnAnothersStreamStopsAloud) {
  query("ALTER ROLE ann QUOTA (state_bytes = '100kB')");
  as("ann", R"(CREATE VIEW small AS SELECT count(*) FROM b; CREATE VIEW big AS SELECT n, count(*) FROM b GROUP BY n;
               CREATE INDEX ON big (count); GRANT SELECT ON big TO bob)");
  as("bob", "CREATE VIEW above AS SELECT count(*) FROM big; INSERT INTO b VALUES (0)");
  query("CREATE SINK k FROM above" + webhook());
  query("DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE above");
  EXPECT_EQ(outcome("ALTER ROLE ann QUOTA (state_bytes = 1)"), "53400");

  as("bob", "INSERT INTO b SELECT generate_series(1, 20000)");
  EXPECT_SOON(query("SELECT stopped_views, state_bytes < state_bytes_limit FROM freshet.quotas"), {"big t"});
  EXPECT_TRUE(eventually([&] { return outcome("FETCH 1 FROM c") == "53400"; }));
  for (const int rows : {20002, 20003, 20004}) {
    as("bob", "INSERT INTO b VALUES (-1)");
    EXPECT_EQ(query("SELECT * FROM small"), Lines{std::to_string(rows)});
    EXPECT_EQ(status("state"), Lines{"held"});
    for (const char* sql : {"SELECT * FROM big", "SELECT * FROM above", "SUBSCRIBE big", "CREATE VIEW v AS TABLE above",
                            "CREATE OR REPLACE VIEW big AS SELECT n, count(*) FROM b GROUP BY n"}) {
      EXPECT_EQ(outcome(sql), "53400") << sql;
    }
    if (rows == 20003) query("CHECKPOINT");
    kill_and_restart();
  }
  as("ann", "INSERT INTO t VALUES (1); DROP VIEW big CASCADE");
  EXPECT_EQ(query("SELECT views, stopped_views FROM freshet.quotas"), Lines{"1 NULL"});
}

TEST_F(Quota, ARolesOwnViewHoldsItsWritesBackAndStaysRight) {
  query("ALTER ROLE ann QUOTA (state_bytes = '100kB')");
  as("ann", "ALTER STREAM a SET (retention = '0'); CREATE VIEW big AS SELECT DISTINCT n FROM a");
  as("ann", "INSERT INTO a SELECT generate_series(1, 20000)");
  EXPECT_EQ(begin_as_ann("INSERT INTO a VALUES (0)").get(), "53400");
  EXPECT_EQ(RawHttp(http_port_of(server_)).ask(http_post("/v1/streams/a", R"({"n": 0})")).outcome(), "403 53400");
  as("ann", "INSERT INTO b VALUES (0)");
  EXPECT_EQ(query("SELECT count(*) FROM big"), Lines{"20000"});
  as("ann", "DROP VIEW big; INSERT INTO a VALUES (0)");
}

}  // namespace
}  // namespace freshet::testing
