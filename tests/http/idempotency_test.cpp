// The header Idempotency-Key, and what an answer promises.

#include <climits>
#include <deque>
#include <future>

#include "tests/fault/durable_image.h"
#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

class HttpKeys : public HttpTest {
 protected:
  void SetUp() override {
    start(kFlags);
    query("CREATE STREAM s (id INT)");
  }

  HttpAnswer send(const std::string& key, std::string_view body, std::string_view target = "s", Lines headers = {}) {
    headers.push_back("Idempotency-Key: " + key);
    return post(fmt::format("/v1/streams/{}", target), body, headers);
  }

  static bool is_replayed(const HttpAnswer& answer) { return answer.headers.contains("Idempotent-Replayed"); }
  Lines count(const std::string& relation = "s") { return query("SELECT count(*) FROM " + relation); }

  const Lines kFlags = {"--clock", "manual=2024-06-01"};
  const std::string kRow = R"({"id": 1})";
};

TEST_F(HttpKeys, ARepeatAddsNothingAndGetsTheFirstAnswerEvenAfterACrash) {
  query("CREATE STREAM e (at TIMESTAMPTZ, WATERMARK FOR at AS at); INSERT INTO e VALUES ('2024-01-02')");
  const std::string body = "at\n2024-01-01\n2024-01-03\n2024-01-04\n";
  const HttpAnswer first = send("k", body, "e");
  EXPECT_TRUE(contains(first.body, R"({"rows":3,"notices":[{"severity":"NOTICE","code":"00000","message":"1 row of)"));
  EXPECT_FALSE(is_replayed(first));
  for (int restarts = 0; restarts < 3; ++restarts) {
    const HttpAnswer again = send("k", body, "public.e");
    EXPECT_EQ(again.body, first.body);
    EXPECT_TRUE(is_replayed(again));
    EXPECT_EQ(send("k", body + "2024-01-05\n", "e").outcome(), "422 23505");
    EXPECT_EQ(send("k", body, "e?timezone=Asia/Tokyo").outcome(), "422 23505");
    EXPECT_EQ(count("e"), Lines{"3"});
    EXPECT_EQ(count("e_late"), Lines{"1"});
    restarts == 0 ? server_.kill() : server_.stop();
    start(kFlags);
  }
}

TEST_F(HttpKeys, AKeyBelongsToOneStreamAndRoleAndOnlyToASuccess) {
  query("CREATE STREAM other (id INT); CREATE USER ann; GRANT INSERT ON s TO ann");
  const Lines ann = {"Authorization: Basic YW5uOg=="};
  EXPECT_EQ(send("k", R"({"id": "one"})").outcome(), "400 22P02");
  for (const bool again : {false, true}) {
    EXPECT_EQ(is_replayed(send("k", kRow)), again);
    EXPECT_EQ(is_replayed(send("k", kRow, "other")), again);
    EXPECT_EQ(is_replayed(send("k", kRow, "s", ann)), again);
  }
  EXPECT_EQ(count(), Lines{"2"});
  EXPECT_EQ(sql("SELECT * FROM freshet.ingest_keys", ann).outcome(), "403 42501");
  query("REVOKE INSERT ON s FROM ann");
  EXPECT_EQ(send("k", kRow, "s", ann).outcome(), "403 42501");
  query("DROP STREAM other; CREATE STREAM other (id INT)");
  EXPECT_FALSE(is_replayed(send("k", kRow, "other")));

  EXPECT_EQ(send(std::string(255, 'k'), kRow).outcome(), "200");
  for (const std::string& key : {std::string(256, 'k'), std::string("é"), std::string()}) {
    EXPECT_EQ(send(key, kRow).outcome(), "400 08P01");
  }
}

TEST_F(HttpKeys, AKeyIsForgottenAfterADay) {
  for (const char* key : {"a", "b", "c"}) send(key, kRow);
  restart(kFlags);
  query("SET freshet.clock = '2024-06-01 23:59:59'");
  EXPECT_TRUE(is_replayed(send("a", kRow)));
  send("d", kRow);
  query("SET freshet.clock = '2024-06-02'");
  EXPECT_EQ(send("a", R"({"id": 2})").outcome(), "200");
  EXPECT_EQ(count(), Lines{"5"});
  EXPECT_EQ(query("SELECT key FROM freshet.ingest_keys ORDER BY key"), (Lines{"a", "d"}));
}

// Whichever commits second also finds its rows late, or their keys taken.
TEST_F(HttpKeys, OfConcurrentRequestsOneAddsItsRowsAndAllAreAnswered) {
  query(
      "CREATE TABLE t (at TIMESTAMPTZ PRIMARY KEY); CREATE STREAM plain (at TIMESTAMPTZ);"
      "CREATE STREAM strict (at TIMESTAMPTZ, WATERMARK FOR at AS at) WITH (late_rows = 'error')");
  constexpr int kClients = 8;
  for (const std::string relation : {"plain", "strict", "t"}) {
    const std::string request =
        http_post("/v1/streams/" + relation, "at\n2024-01-01\n2024-01-02\n", {"Idempotency-Key: k"});
    std::deque<RawHttp> clients;
    for (int i = 0; i < kClients; ++i) clients.emplace_back(port()).send(request.substr(0, request.size() - 1));
    ASSERT_TRUE(come_to_run(kClients, "COPY"));
    for (const RawHttp& client : clients) client.send("\n");
    int replayed = 0;
    for (const RawHttp& client : clients) {
      const HttpAnswer answer = client.answer();
      EXPECT_EQ(answer.body, "{\"rows\":2,\"notices\":[]}\n");
      replayed += is_replayed(answer) ? 1 : 0;
    }
    EXPECT_EQ(replayed, kClients - 1);
    EXPECT_EQ(count(relation), Lines{"2"});
  }
}

TEST_F(HttpKeys, RetriesThroughPowerCutsGiveEachRowOnce) {
  constexpr int kWriters = 3;
  const Lines flags = {"--checkpoint-size", "16KB"};
  server_.stop();
  const DurableImage image(server_.data().parent_path());
  image.sync_everything();
  server_.environment = fault_layer_environment(server_.data().parent_path());
  start(flags);

  // A writer's number is that of the first request that it has no answer to.
  std::array<std::atomic<int>, kWriters> next{};
  const auto write = [&](uint16_t to, int writer, int until) {
    try {
      for (RawHttp client(to); next[writer] < until; ++next[writer]) {
        const int id = next[writer] * kWriters + writer;
        const std::string request =
            http_post("/v1/streams/s", fmt::format("id\n{0}\n{0}\n", id), {fmt::format("Idempotency-Key: {}", id)});
        const HttpAnswer answer = client.ask(request);
        if (answer.status == 0) return;
        ASSERT_EQ(answer.body, "{\"rows\":2,\"notices\":[]}\n");
      }
    } catch (const std::exception&) {
      return;  // The crash has cut the connection.
    }
  };
  for (int crash = 0; crash < 5; ++crash) {
    const int enough = next[0] + 20;
    std::vector<std::future<void>> writers;
    for (int writer = 0; writer < kWriters; ++writer)
      writers.push_back(std::async(std::launch::async, write, port(), writer, INT_MAX));
    EXPECT_TRUE(eventually([&] { return next[0] >= enough; }));
    server_.kill();
    writers.clear();
    if (crash % 2 == 0) image.cut_power();
    start(flags);
  }
  int requests = 0;
  for (int writer = 0; writer < kWriters; ++writer) {
    write(port(), writer, next[writer] + 1);
    requests += next[writer];
  }
  EXPECT_EQ(query("SELECT count(*), min(n), max(n) FROM (SELECT count(*) AS n FROM s GROUP BY id) t"),
            Lines{fmt::format("{} 2 2", requests)});
}

}  // namespace
}  // namespace freshet::testing
