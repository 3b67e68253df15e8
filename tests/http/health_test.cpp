#include <regex>

#include "tests/fault/disk_faults.h"
#include "tests/http/fixture.h"
#include "tests/support/kafka_test.h"

namespace freshet::testing {
namespace {

std::string health(uint16_t port, const std::string& query = "") {
  const HttpAnswer answer = RawHttp(port).ask(http_head("GET /healthz" + query));
  return fmt::format("{} {}", answer.status, answer.body);
}

using Recovery = KafkaTest;

// Recovery waits for records that only the broker has, for as long as the test keeps that down.
TEST_F(Recovery, RequestsGet503UntilItIsDone) {
  kafka_.create_topic("t");
  query("CREATE STREAM s (n INT)" + with("t", "retention = '0'"));
  query("CREATE VIEW total AS SELECT sum(n) FROM s");
  kafka_.produce_values("t", numbered(1, 3));
  ASSERT_TRUE(becomes("SELECT * FROM total", {"6"}));
  query("ALTER STREAM s PAUSE");  // Returns once all before it is durable.
  client_.reset();
  server_.kill();
  kafka_.set_down();
  server_.launch();

  std::string log;
  std::smatch address;
  const std::regex announcement(R"(recovering.*127\.0\.0\.1:(\d+)\D)");
  ASSERT_TRUE(eventually([&] { return std::regex_search(log = server_.log(), address, announcement); })) << log;
  const auto port = static_cast<uint16_t>(std::stoi(address[1]));
  std::deque<RawHttp> silent;
  for (int i = 0; i < 100; ++i) silent.emplace_back(port);
  RawHttp(port).send("nonsense\r\n\r\n");
  EXPECT_EQ(health(port), "503 {\"status\":\"recovering\"}\n");
  const HttpAnswer refused = RawHttp(port).ask(http_post("/v1/sql", "SELECT 1"));
  EXPECT_EQ(refused.outcome(), "503 57P03");
  EXPECT_EQ(refused.headers.at("Retry-After"), "1");

  kafka_.set_up();
  EXPECT_TRUE(eventually([&] { return contains(server_.log(), "listening on"); }));
  EXPECT_EQ(health(port), "200 {\"status\":\"ok\"}\n");
}

class Health : public HttpTest {
 protected:
  void SetUp() override {
    server_.environment = fault_layer_environment(server_.data().parent_path());
    start();
  }

  DiskFaults faults_{server_.data().parent_path()};
};

TEST_F(Health, AFullDiskFailsOnlyTheProbeForWrites) {
  query("CREATE ROLE ann");
  EXPECT_EQ(health(port(), "?writable"), "200 {\"status\":\"ok\"}\n");
  faults_.leave_free(0);
  EXPECT_TRUE(eventually([&] { return health(port()) == "200 {\"status\":\"read-only\"}\n"; }));
  EXPECT_EQ(health(port(), "?writable"), "503 {\"status\":\"read-only\"}\n");
  EXPECT_TRUE(contains(ask(http_head("GET /metrics")).body, "\nfreshet_writes_refused 1\n"));
  const std::string look = "SELECT writes_refused, refusal IS NOT NULL FROM freshet.server";
  EXPECT_EQ(query(look), Lines{"1 t"});
  query("SET ROLE ann");
  EXPECT_EQ(query(look), Lines{"1 f"});

  faults_.lift_limit();
  EXPECT_TRUE(eventually([&] { return health(port(), "?writable") == "200 {\"status\":\"ok\"}\n"; }));
}

}  // namespace
}  // namespace freshet::testing
