// GET /v1/subscribe/NAME.

#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

constexpr uint8_t kText = 1;
constexpr uint8_t kClose = 8;
constexpr uint8_t kPing = 9;
constexpr uint8_t kPong = 10;

class HttpSubscription : public HttpTest {
 protected:
  void SetUp() override {
    start();
    query(
        "CREATE STREAM orders (product TEXT, quantity INT);"
        "CREATE VIEW sold AS SELECT product, sum(quantity) AS total FROM orders GROUP BY product");
  }

  /// Has read the message with the columns.
  std::unique_ptr<RawHttp> follow(const std::string& rest) const {
    auto client = std::make_unique<RawHttp>(port());
    EXPECT_EQ(client->upgrade("/v1/subscribe/" + rest).status, 101);
    EXPECT_TRUE(contains(client->frame(), R"({"type":"columns")"));
    return client;
  }

  static std::string epoch_of(const std::string& message) {
    return std::to_string(std::stoull(message.substr(message.find("\"epoch\":") + 8)));
  }

  static std::string change(const std::string& epoch, int diff, int total) {
    return fmt::format(R"({{"type":"change","epoch":{},"diff":{},"row":{{"product":"tea","total":{}}}}})", epoch, diff,
                       total);
  }
};

TEST_F(HttpSubscription, SendsTheSnapshotAndThenChangesAndCanResume) {
  query("INSERT INTO orders VALUES ('tea', 2)");
  const RawHttp client(port());
  // The key and its answer are the example of RFC 6455.
  EXPECT_EQ(client.upgrade("/v1/subscribe/public.sold?progress").headers["Sec-WebSocket-Accept"],
            "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
  EXPECT_EQ(client.frame(),
            R"({"type":"columns","columns":[{"name":"product","type":"text"},{"name":"total","type":"bigint"}]})");
  const std::string snapshot = client.frame();
  const std::string first = epoch_of(snapshot);
  EXPECT_EQ(snapshot, change(first, 1, 2));
  EXPECT_EQ(client.frame(), R"({"type":"progress","epoch":)" + first + "}");

  post("/v1/streams/orders", R"({"product": "tea", "quantity": 3})");
  const Lines changes = {client.frame(), client.frame()};
  const std::string second = epoch_of(client.frame());
  EXPECT_EQ(changes, (Lines{change(second, -1, 2), change(second, 1, 5)}));

  const auto resumed = follow("sold?progress=false&after=" + first);
  EXPECT_EQ((Lines{resumed->frame(), resumed->frame()}), changes);
}

TEST_F(HttpSubscription, AnErrorIsAMessageAndThenAClose) {
  const std::pair<std::string, std::string> cases[] = {
      {"missing", "42P01"}, {"sold?nonsense=1", "22023"}, {"sold?progress=perhaps", "22023"}, {"sold%zz", "08P01"}};
  for (const auto& [rest, code] : cases) {
    const RawHttp client(port());
    client.upgrade("/v1/subscribe/" + rest);
    EXPECT_TRUE(contains(client.frame(), R"({"type":"error","error":{"code":")" + code));
    EXPECT_EQ(client.frame(), "close 1008");
    EXPECT_EQ(client.frame(), "$");
  }
  const auto client = follow("sold");
  query("DROP VIEW sold");
  EXPECT_TRUE(contains(client->frame(), "42P01"));
  EXPECT_EQ(client->frame(), "close 1008");
  EXPECT_EQ(ask(http_head("GET /v1/subscribe/orders")).outcome(), "426 08P01");
}

TEST_F(HttpSubscription, HalfAFrameHoldsNothingUp) {
  const auto client = follow("orders");
  const std::string ping = websocket_frame(kPing, "hello");
  for (size_t cut = 1; cut < ping.size(); ++cut) {
    client->send(ping.substr(0, cut));
    query("INSERT INTO orders VALUES ('tea', 1)");
    EXPECT_TRUE(contains(client->frame(), R"("type":"change")"));
    client->send(ping.substr(cut));
    EXPECT_EQ(client->frame(), "pong hello");
  }
}

TEST_F(HttpSubscription, EndsWhenTheClientClosesTalksOrLeaves) {
  const std::pair<std::string, std::string> cases[] = {{websocket_frame(kClose, int16(1000)), "close 1000"},
                                                       {websocket_frame(kText, "hello"), "close 1003"},
                                                       {std::string("\x89\x00", 2), "close 1002"}};
  for (const auto& [frame, answer] : cases) {
    const auto client = follow("orders");
    client->send(frame);
    EXPECT_EQ(client->frame(), answer);
    EXPECT_EQ(client->frame(), "$");
  }
  auto leaver = follow("orders");
  EXPECT_TRUE(come_to_run(1, "SUBSCRIBE"));
  leaver.reset();
  EXPECT_TRUE(come_to_run(0, "SUBSCRIBE"));
}

TEST_F(HttpSubscription, ASilentClientIsPingedAndMustAnswer) {
  restart({"--http-timeout", "2"});
  const auto client = follow("orders");
  EXPECT_EQ(client->frame(), "ping");
  client->send(websocket_frame(kPong));
  EXPECT_EQ(client->frame(), "ping");
  EXPECT_TRUE(contains(client->frame(), "did not answer a ping"));
}

}  // namespace
}  // namespace freshet::testing
