// HTTP itself: framing, limits, timeouts, ports and stopping.

#include <deque>

#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

using HttpProtocol = HttpTest;

const std::string kHealth = http_head("GET /healthz");
const std::string kChunked = http_head("POST /v1/sql", {"Transfer-Encoding: chunked"});

TEST_F(HttpProtocol, OneConnectionServesManyRequestsEvenAfterErrors) {
  const RawHttp client(port());
  client.send(kHealth + http_post("/nowhere", "body") + "\r\n" + http_head("GET /v1/sql") +
              http_head("HEAD http://127.0.0.1/healthz?x") + http_head("GET /healthz", {"Connection: close"}) +
              kHealth);
  EXPECT_EQ(client.answer().body, "{\"status\":\"ok\"}\n");
  EXPECT_EQ(client.answer().outcome(), "404 42704");
  EXPECT_EQ(client.answer().headers["Allow"], "POST");
  EXPECT_EQ(client.answer(/*has_body=*/false).status, 200);
  EXPECT_EQ(client.answer().headers["Connection"], "close");
  EXPECT_EQ(client.answer().status, 0);
}

TEST_F(HttpProtocol, ARequestMayBeCutAnywhere) {
  const std::string request = kChunked + "3;a=b\r\nSEL\r\n0005\r\nECT 7\r\n0\r\nHost: in the trailer\r\n\r\n";
  const RawHttp client(port()), other(port());
  for (size_t cut = 1; cut < request.size(); ++cut) {
    client.send(request.substr(0, cut));
    other.ask(kHealth);  // Gives the server time to read the first part alone.
    EXPECT_TRUE(contains(client.ask(request.substr(cut)).body, "[[7]]")) << cut;
  }
}

TEST_F(HttpProtocol, AnOldClientGetsALongAnswerWithoutChunks) {
  const std::string body = "SELECT generate_series(1, 50000)";
  const HttpAnswer answer =
      ask(fmt::format("POST /v1/sql HTTP/1.0\r\nContent-Length: {}\r\n\r\n{}", body.size(), body));
  EXPECT_FALSE(answer.headers.contains("Transfer-Encoding"));
  EXPECT_TRUE(answer.body.ends_with("[50000]],\"command\":\"SELECT 50000\"}],\"notices\":[]}\n"));
}

TEST_F(HttpProtocol, ABodyIsAskedForOnlyIfItIsWanted) {
  query("CREATE STREAM s (id INT)");
  const Lines headers = {"Expect: 100-continue", "Content-Length: 5", "Content-Type: text/csv"};
  const RawHttp client(port());
  EXPECT_EQ(client.ask(http_head("POST /v1/streams/s", headers)).status, 100);
  EXPECT_EQ(client.ask("id\n1\n").outcome(), "200");
  EXPECT_EQ(client.ask(http_head("POST /v1/streams/missing", headers)).outcome(), "404 42P01");
  EXPECT_EQ(client.answer().status, 0);
  EXPECT_EQ(sql("SELECT 1", {"Expect: miracles"}).outcome(), "417 0A000");
}

TEST_F(HttpProtocol, ARequestWhoseEndIsInDoubtIsTheLast) {
  const std::string post = "POST /v1/sql";
  const std::pair<std::string, std::string> cases[] = {
      {"\x16\x03\x01\x02 junk\r\n\r\n", "400 08P01"},
      {login_packet(), "400 08P01"},
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "400 08P01"},
      {"GET /healthz HTTP/1.1\nHost: a\n\n", "400 08P01"},
      {http_head(post, {"Content-Length : 1"}), "400 08P01"},
      {http_head(post, {"Content-Length: -1"}), "400 08P01"},
      {http_head(post, {"Content-Length: 99999999999999999999"}), "400 08P01"},
      {http_head(post, {"Content-Length: 1", "Content-Length: 2"}), "400 08P01"},
      {http_head(post, {"Content-Length: 1", "Transfer-Encoding: chunked"}), "400 08P01"},
      {http_head(post, {"Transfer-Encoding: gzip"}), "501 0A000"},
      {http_head(post, {"Transfer-Encoding: gzip, chunked"}), "501 0A000"},
      {kChunked + "xyz\r\n", "400 08P01"},
      {kChunked + "10000000000000001\r\nx\r\n0\r\n\r\n", "400 08P01"},
      {kChunked + "1\r\nxx\r\n0\r\n\r\n", "400 08P01"},
      {kChunked + "1;" + std::string(100'000, 'x'), "400 08P01"},
      {http_head("GET /" + std::string(17'000, 'x')), "431 54000"},
      {http_head("GET /healthz", Lines(2000, "Padding: x")), "431 54000"},
      {http_head(post, {"Content-Length: 16777217"}), "413 54000"},
      {http_head("POST /v1/streams/s", {"Content-Length: 4294967297"}), "413 54000"},
      {kChunked + "2000000\r\n" + std::string(17 << 20, ' '), "413 54000"},
  };
  for (const auto& [request, expected] : cases) {
    const RawHttp client(port());
    EXPECT_EQ(client.ask(request + kHealth).outcome(), expected) << request.substr(0, 200);
    EXPECT_EQ(client.answer().status, 0) << request.substr(0, 200);
  }
  EXPECT_EQ(ask("GET /healthz HTTP/1.1\r\n\r\n").outcome(), "400 08P01");
  EXPECT_EQ(ask(http_head("GET /healthz", {"Host: a", "Host: b"})).outcome(), "400 08P01");
  EXPECT_TRUE(contains(ask(http_head("GET /\xff\"")).body, "/\uFFFD\\\""));
}

TEST_F(HttpProtocol, TheLimitOnABodyHoldsAfterUnpacking) {
  const TempFolder folder;
  const std::string file = folder.path() / "blanks";
  write_file(file, std::string(6 << 20, ' '));
  ASSERT_EQ(run({{"gzip", file}}).status, 0);
  const std::string member = bytes_of(file + ".gz");
  EXPECT_EQ(sql(member + member + member, {"Content-Encoding: gzip"}).outcome(), "413 54000");
}

TEST_F(HttpProtocol, SilentClientsAreCutOff) {
  restart({"--startup-timeout", "2", "--http-timeout", "1"});
  const RawHttp mute(port()), in_head(port()), in_body(port()), idle(port()), deaf(port());
  in_head.send("GET /hea");
  in_body.send(kChunked + "5\r\nSE");
  EXPECT_EQ(idle.ask(kHealth).status, 200);
  deaf.send(http_post("/v1/sql", "SELECT generate_series(1, 1000000000000000)"));
  EXPECT_EQ(deaf.answer(/*has_body=*/false).status, 200);

  EXPECT_EQ(mute.answer().status, 0);
  EXPECT_EQ(in_head.answer().outcome(), "408 08006");
  EXPECT_EQ(in_body.answer().outcome(), "408 08006");
  EXPECT_EQ(idle.answer().status, 0);
  EXPECT_TRUE(come_to_run(0, "SELECT generate_series"));
}

TEST_F(HttpProtocol, IdleConnectionsAreLimitedAndKeepNoSqlClientOut) {
  restart({"--max-connections", "2", "--startup-timeout", "100"});
  std::deque<RawHttp> crowd;
  for (int i = 0; i < 2 + 256; ++i) crowd.emplace_back(port());
  EXPECT_EQ(RawHttp(port()).answer().outcome(), "503 53300");
  SqlClient other(server_.port());
  EXPECT_EQ(testing::query(other, "SELECT 1"), Lines{"1"});
}

TEST_F(HttpProtocol, SigtermTellsClientsAndKeepsNoHalfRequest) {
  query("CREATE STREAM s (id INT)");
  const RawHttp idle(port()), asking(port()), sending(port()), following(port()), deaf(port());
  idle.ask(kHealth);
  asking.send(http_post("/v1/sql", kEndless));
  sending.send(http_head("POST /v1/streams/s", {"Content-Length: 100"}) + "id\n1\n");
  following.upgrade("/v1/subscribe/s");
  following.frame();
  deaf.send(http_post("/v1/sql", "SELECT generate_series(1, 1000000000000000)"));
  ASSERT_TRUE(come_to_run(1, kEndless) && come_to_run(1, "COPY") && come_to_run(1, "SELECT generate_series"));

  restart();
  EXPECT_EQ(idle.answer().status, 0);
  EXPECT_EQ(asking.answer().outcome(), "503 57P01");
  EXPECT_EQ(sending.answer().outcome(), "503 57P01");
  EXPECT_TRUE(contains(following.frame(), R"("code":"57P01")"));
  EXPECT_EQ(following.frame(), "close 1001");
  EXPECT_EQ(query("SELECT count(*) FROM s"), Lines{"0"});
}

TEST_F(HttpProtocol, ThePortCanBeChosenOrTurnedOff) {
  const TempFolder folder;
  const Finished second =
      run({{kProgram, "serve", "--data", folder.path(), "--port", "0", "--http-port", std::to_string(port())}});
  EXPECT_EQ(second.status, 1);
  EXPECT_TRUE(contains(second.output, "Choose another port with --http-port"));
  restart({"--http-port", "off"});
  EXPECT_FALSE(contains(server_.log(), "HTTP"));
}

}  // namespace
}  // namespace freshet::testing
