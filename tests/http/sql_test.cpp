// POST /v1/sql.

#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

using HttpSql = HttpTest;

TEST_F(HttpSql, GivesAResultForEachStatement) {
  const HttpAnswer answer =
      sql("CREATE TABLE t (a INT, b TEXT); INSERT INTO t VALUES (1, 'é\"'), (2, NULL); DROP TABLE IF EXISTS u;"
          "SELECT a, b, 1.50 AS a FROM t ORDER BY 1; SELECT a FROM t WHERE false");
  EXPECT_EQ(answer.headers.at("Content-Type"), "application/json");
  EXPECT_TRUE(contains(answer.body,
                       R"({"results":[{"command":"CREATE TABLE"},{"command":"INSERT 0 2"},{"command":"DROP TABLE"},)"
                       R"({"columns":[{"name":"a","type":"integer"},{"name":"b","type":"text"},)"
                       R"({"name":"a","type":"numeric"}],"rows":[[1,"é\"",1.50],[2,null,1.50]],"command":"SELECT 2"},)"
                       R"({"columns":[{"name":"a","type":"integer"}],"rows":[],"command":"SELECT 0"}],)"
                       R"("notices":[{"severity":"NOTICE")"));
}

TEST_F(HttpSql, BindsParameters) {
  query("CREATE TABLE t (n NUMERIC, s TEXT, b BOOLEAN, a TEXT[], j JSONB, d DATE)");
  EXPECT_EQ(sql(R"json({"sql": "INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6)", "params":
                [12345678901234567890.10, "'); --", true, ["a\"\\", null, "NULL"], {"k": [1]}, null]})json")
                .body,
            "{\"results\":[{\"command\":\"INSERT 0 1\"}],\"notices\":[]}\n");
  EXPECT_EQ(query("SELECT n, s, b, a[1], a[2] IS NULL, a[3] IS NULL, j, d FROM t"),
            Lines{R"(12345678901234567890.10 '); -- t a"\ t f {"k": [1]} NULL)"});
  EXPECT_TRUE(
      contains(sql(R"({"sql": "SELECT $1::int + 1", "params": [2]})").body, R"("rows":[[3]],"command":"SELECT 1")"));
  EXPECT_EQ(sql(R"({"sql": "SELECT 1; SELECT 2", "params": []})").outcome(), "200");

  const std::pair<std::string, std::string> refused[] = {
      {R"({"sql": "SELECT $1::int", "params": ["x"]})", "400 22P02"},
      {R"({"sql": "SELECT $1", "params": [1, 2]})", "400 08P01"},
      {R"({"sql": "SELECT $1; SELECT 2", "params": [1]})", "400 42601"},
      {R"({"sql": "SELECT $1", "params": {"a": 1}})", "400 08P01"},
      {R"({"query": "SELECT 1"})", "400 08P01"},
      {R"({"sql": "SELECT 1")", "400 22P02"},
      {"SELECT '\xff'", "400 22021"},
      {"-- nothing", "400 42601"},
  };
  for (const auto& [body, expected] : refused) EXPECT_EQ(sql(body).outcome(), expected) << body;
}

TEST_F(HttpSql, ARequestIsOneTransactionAndOneSession) {
  query("CREATE TABLE t (a INT PRIMARY KEY)");
  const RawHttp client(port());
  const auto run = [&](std::string_view body) { return client.ask(http_post("/v1/sql", body)); };
  EXPECT_EQ(run("INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)").outcome(), "409 23505");
  EXPECT_EQ(run("BEGIN; INSERT INTO t VALUES (2)").outcome(), "400 25001");
  EXPECT_EQ(run("BEGIN; INSERT INTO t VALUES (3); COMMIT; SET TimeZone = 'Asia/Tokyo'").outcome(), "200");
  EXPECT_TRUE(contains(run("SHOW TimeZone").body, R"([["UTC"]])"));
  EXPECT_EQ(query("SELECT * FROM t"), Lines{"3"});
  EXPECT_TRUE(contains(run("SELECT 'é', b FROM t").body, R"("position":13})"));
  EXPECT_EQ(post("/v1/sql?statement_timeout=1ms", kEndless).outcome(), "500 57014");
  EXPECT_EQ(post("/v1/sql?nonsense=1", "SELECT 1").outcome(), "400 42704");
}

TEST_F(HttpSql, RefusesWhatHasARouteOfItsOwn) {
  query("CREATE STREAM s (a INT)");
  const std::pair<std::string, std::string> cases[] = {
      {"COPY s FROM STDIN", "/v1/streams/"},
      {"COPY s TO STDOUT", "Use SELECT"},
      {"SUBSCRIBE s", "/v1/subscribe/"},
      {"COPY (SUBSCRIBE s) TO STDOUT", "/v1/subscribe/"},
      {"DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE s", "/v1/subscribe/"}};
  for (const auto& [statement, hint] : cases) {
    const HttpAnswer answer = sql(statement);
    EXPECT_EQ(answer.outcome(), "400 0A000") << statement;
    EXPECT_TRUE(contains(answer.body, hint));
  }
}

TEST_F(HttpSql, AnErrorAfterManyRowsEndsAValidDocument) {
  const HttpAnswer answer = sql("SELECT 1 / (100000 - n) FROM generate_series(1, 100000) n");
  EXPECT_EQ(answer.outcome(), "200 22012");
  EXPECT_EQ(
      query(fmt::format("SELECT jsonb_array_length(j #> '{{results,0,rows}}') > 10000, j #> '{{results,0,command}}', "
                        "j #>> '{{error,message}}' FROM (SELECT $${}$$::jsonb AS j) t",
                        answer.body)),
      Lines{"t NULL division by zero"});
}

TEST_F(HttpSql, RowsComeBeforeTheQueryEnds) {
  const RawHttp client(port());
  client.send(http_post("/v1/sql", "SELECT generate_series(1, 1000000000000000)"));
  EXPECT_EQ(client.answer(/*has_body=*/false).status, 200);
  EXPECT_TRUE(contains(client.read(1000), R"("rows":[[1],[2],[3],)"));
}

TEST_F(HttpSql, AQueryEndsWithItsClientOrOnDemand) {
  {
    const RawHttp leaver(port());
    leaver.send(http_post("/v1/sql", kEndless));
    ASSERT_TRUE(come_to_run(1, kEndless));
  }
  EXPECT_TRUE(come_to_run(0, kEndless));

  const RawHttp client(port());
  for (const auto& [function, expected] : {std::pair("cancel", "500 57014"), std::pair("terminate", "0")}) {
    client.send(http_post("/v1/sql", kEndless));
    ASSERT_TRUE(come_to_run(1, kEndless));
    query(fmt::format("SELECT pg_{}_backend(pid) FROM pg_stat_activity WHERE query = '{}'", function, kEndless));
    EXPECT_EQ(client.answer().outcome(), expected);
  }
}

}  // namespace
}  // namespace freshet::testing
