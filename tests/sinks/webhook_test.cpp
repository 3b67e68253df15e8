#include <fmt/format.h>

#include <chrono>
#include <future>

#include "tests/support/manual.h"
#include "tests/support/sink_targets.h"

namespace freshet::testing {
namespace {

class Webhook : public SinkTest {
 protected:
  void SetUp() override {
    start({"--clock", "manual"});
    query("CREATE TABLE t (id INT PRIMARY KEY, name TEXT)");
  }

  bool has_had(size_t requests) {
    return eventually([&] { return receiver_.requests().size() >= requests; });
  }
};

TEST_F(Webhook, PostsEachEpochAsJson) {
  query("SET freshet.clock = '2090-01-01 10:00:00+00'");
  query(fmt::format(R"(CREATE SINK k FROM t WITH (connector = 'webhook', url = '{}/in?a=b', "header.X-Team" = 'red'))",
                    receiver_.url()));
  query(R"(INSERT INTO t VALUES (1, E'a "b"\n'))");
  query("UPDATE t SET name = NULL");
  query("DELETE FROM t");
  ASSERT_TRUE(has_had(3));

  const Lines changes = {R"({"op":"insert","after":{"id":1,"name":"a \"b\"\n"}})",
                         R"({"op":"update","before":{"id":1,"name":"a \"b\"\n"},"after":{"id":1,"name":null}})",
                         R"({"op":"delete","before":{"id":1,"name":null}})"};
  const auto requests = receiver_.requests();
  ASSERT_EQ(requests.size(), 3);
  for (size_t i = 0; i < requests.size(); ++i) {
    const auto& [method, target, headers, body] = requests[i];
    EXPECT_EQ(method + " " + target, "POST /in?a=b");
    EXPECT_EQ(headers.at("content-type"), "application/json");
    EXPECT_EQ(headers.at("x-team"), "red");
    EXPECT_TRUE(body.ends_with(R"(,"changes":[)" + changes[i] + "]}")) << body;
    EXPECT_EQ(query(fmt::format("SELECT b ->> 'position', (b ->> 'epoch')::bigint > 0, (b ->> 'time')::timestamptz "
                                "FROM (SELECT '{}'::jsonb AS b) AS one",
                                body)),
              Lines{headers.at("idempotency-key").substr(33) + " t 2090-01-01 10:00:00+00"});
  }
}

TEST_F(Webhook, ABatchNeverPartsAnUpdate) {
  query("CREATE SINK k FROM t" + webhook(", batch_size = 3"));
  query("INSERT INTO t SELECT i, 'a' FROM generate_series(1, 9) AS i");
  ASSERT_TRUE(eventually([&] { return receiver_.changes().size() == 9; }));
  EXPECT_EQ(receiver_.requests().size(), 3);
  query("UPDATE t SET name = 'b'");
  EXPECT_SOON(fold(receiver_.changes()), query("SELECT * FROM t ORDER BY id"));
  for (const auto& request : receiver_.requests()) {
    EXPECT_EQ(query(fmt::format("SELECT jsonb_array_length('{}'::jsonb -> 'changes') <= 3", request.body)), Lines{"t"});
  }
}

TEST_F(Webhook, SignsAsOpenSslDoes) {
  query("CREATE SINK k FROM t" + webhook(", secret = 'whsec_YWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4'"));
  query("INSERT INTO t VALUES (1, 'a')");
  ASSERT_TRUE(has_had(1));
  const auto request = receiver_.requests()[0];
  const std::string timestamp = request.headers.at("webhook-timestamp");
  EXPECT_NEAR(std::stod(timestamp), static_cast<double>(std::time(nullptr)), 300);
  EXPECT_EQ(request.headers.at("webhook-id"), request.headers.at("idempotency-key"));

  const fs::path content = folder_.path() / "content";
  write_file(content, request.headers.at("webhook-id") + "." + timestamp + "." + request.body);
  const char* script = R"(openssl dgst -sha256 -hmac abcdefghijklmnopqrstuvwx -binary "$0" | base64)";
  EXPECT_EQ(request.headers.at("webhook-signature") + "\n", "v1," + run({{"sh", "-c", script, content}}).output);
}

TEST_F(Webhook, RepeatsARequestUntilItIsAcknowledged) {
  query("CREATE SINK k FROM t" + webhook());
  receiver_.answer({.status = 404});
  query("INSERT INTO t VALUES (1, 'a')");
  query("INSERT INTO t VALUES (2, 'b')");
  EXPECT_SOON(status("state, lag, last_error LIKE '%status 404%'"), {"retrying 2 t"});
  receiver_.answer({.status = 307, .headers = {{"Location", receiver_.url() + "/elsewhere"}}});
  EXPECT_SOON(status("last_error LIKE '%redirects are not followed%'"), {"t"});
  for (const auto& request : receiver_.requests()) {
    EXPECT_EQ(request.target, "/");
    EXPECT_EQ(request.body, receiver_.requests()[0].body);
  }
  receiver_.answer({.status = 204});
  EXPECT_SOON(receiver_.changes(), {"+1 a", "+2 b"});
  EXPECT_SOON(status("state, lag, delivered"), {"running 0 2"});
}

TEST_F(Webhook, HonoursRetryAfterUntilItIsResumed) {
  query("CREATE SINK k FROM t" + webhook());
  receiver_.answer({.status = 429, .headers = {{"Retry-After", "2"}}});
  const auto start = std::chrono::steady_clock::now();
  query("INSERT INTO t VALUES (1, 'a')");
  ASSERT_TRUE(has_had(1));
  receiver_.answer({.status = 503, .headers = {{"Retry-After", "600"}}});
  EXPECT_SOON(status("last_error LIKE '%status 503%'"), {"t"});
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(2));

  receiver_.answer({});
  query("ALTER SINK k PAUSE");
  query("ALTER SINK k RESUME");
  EXPECT_SOON(receiver_.changes(), {"+1 a"});
}

TEST_F(Webhook, ASilentReceiverTimesOutAndHoldsUpNoDrop) {
  std::atomic<int> waiting = 0;
  std::promise<void> done;
  const MockHttpServer silent([&, until = done.get_future().share()](const auto&) {
    ++waiting;
    until.wait_for(std::chrono::minutes(1));
    return MockHttpServer::Response();
  });
  const std::string options = fmt::format(" FROM t WITH (connector = 'webhook', url = '{}', timeout = ", silent.url());
  query("CREATE SINK patient" + options + "'1 hour')");
  query("INSERT INTO t VALUES (1, 'a')");
  EXPECT_TRUE(eventually([&] { return waiting == 1; }));
  query("CREATE SINK k" + options + "'500 ms')");
  EXPECT_SOON(status("state, last_error LIKE '%timed out%'"), {"retrying t"});
  const auto start = std::chrono::steady_clock::now();
  query("DROP SINK patient, k");
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(20));
  done.set_value();
}

TEST_F(Webhook, MistakesFailAtCreate) {
  const std::pair<std::string, std::string> cases[] = {
      {", partition_by = 'id'", "0A000 partition_by with connector \"webhook\""},
      {", batch_size = 0", "22023 option \"batch_size\" must be a whole number from 1 to"},
      {", timeout = 'soon'", "22023 option \"timeout\" must be an interval"},
      {", format = 'csv'", "22023 option \"format\" cannot be \"csv\""},
      {", secret = 'hunter2'", "22023 option \"secret\" must be at least 24 bytes in base64"},
      {", retries = 3", "22023 option \"retries\" is not known"},
      {R"(, "header.idempotency-KEY" = 'x')", "names a header that the sink sets itself"},
      {R"(, "header.X" = E'a\r\nY: b')", "has a line break"},
      {R"(, "header.X Y" = 'a')", "is not the name of an HTTP header"},
  };
  for (const auto& [options, error] : cases) {
    EXPECT_TRUE(contains(refusal("CREATE SINK k FROM t" + webhook(options)), error));
  }
  const std::string create = "CREATE SINK k FROM t WITH (connector = 'webhook'";
  EXPECT_EQ(refusal(create + ")"), "22023 option \"url\" is missing");
  EXPECT_EQ(refusal(create + fmt::format(", url = 'file://{}')", out_.string())),
            "22023 option \"url\" must be an http or https URL");
  query("CREATE STREAM s (id INT)");
  EXPECT_TRUE(contains(refusal("CREATE SINK k FROM s" + webhook(", key = 'id'")), "0A000 a key for a webhook"));
  const std::string closed = WebhookReceiver().url();
  EXPECT_TRUE(contains(refusal(create + fmt::format(", url = '{}')", closed)), "08006 no answer from 127.0.0.1:"));
  EXPECT_EQ(query("SHOW SINKS"), Lines{});

  query("CREATE SINK k FROM t" + webhook());
  EXPECT_EQ(receiver_.requests().size(), 0);
}

TEST_F(Webhook, SecretsAreNeverShown) {
  const std::string create = fmt::format(
      R"(CREATE SINK k FROM t WITH (connector = 'webhook', url = 'http://me:HUSH1@127.0.0.1:{}/HUSH2?key=HUSH3',
           "header.X-Key" = 'HUSH4', secret = 'whsec_HUSH5aaaaaaaaaaaaaaaaaaaaaaaaaaa')",
      receiver_.port());
  std::string shown = refusal(create + ", batch_size = 0)");
  query(create + ")");
  SqlClient other(server_.port());
  for (const std::string& line : testing::query(other, "SELECT * FROM pg_stat_activity")) shown += line;

  receiver_.answer({.status = 404, .body = "Cannot POST /HUSH2"});
  query("INSERT INTO t VALUES (1, 'a')");
  EXPECT_SOON(status("state"), {"retrying"});
  EXPECT_EQ(receiver_.requests().at(0).target, "/HUSH2?key=HUSH3");
  for (const char* sql :
       {"SHOW CREATE SINK k", "SHOW SINKS", "SELECT * FROM freshet.sinks", "SELECT * FROM pg_class"}) {
    for (const std::string& line : query(sql)) shown += line;
  }
  shown += server_.log();
  EXPECT_TRUE(contains(shown, "X-Key"));
  EXPECT_FALSE(contains(shown, "HUSH")) << shown;
}

TEST_F(Webhook, TheManualsExample) {
  run_marked_blocks(server_.port(), "webhooks.md", "webhook", {{"http://localhost:8080", receiver_.url()}});
  EXPECT_SOON(receiver_.changes(), {"+ann 3", "<ann 3", ">ann 4"});
}

}  // namespace
}  // namespace freshet::testing
