#include "connectors/http/http_client.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <semaphore>

#include "common/error.h"
#include "connectors/http/testing/mock_http_server.h"

namespace freshet {
namespace {

using namespace std::chrono_literals;
using testing::MockHttpServer;
using Request = MockHttpServer::Request;
using Response = MockHttpServer::Response;

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code + " " + error.message;
  }
  return "no error";
}

TEST(HttpClient, SendsHeadersAndBodiesOverOneConnection) {
  const MockHttpServer server([](Request request) {
    return Response{201,
                    fmt::format("{} {} {} {} {} {}", request.method, request.target, request.headers["authorization"],
                                request.headers["x-all"], request.headers.count("x-empty"), request.body),
                    {{"Retry-After", "7"}}};
  });
  HttpClient client({.user_and_password = "Aladdin:open sesame", .headers = {{"X-All", "a b"}}}, {});
  const std::string body = std::string(2'000'000, 'x') + '\0' + 'y';
  const HttpClient::Response posted = client.post(server.url() + "/p?q=1", body, {{"X-Empty", ""}});
  EXPECT_EQ(posted.status, 201);
  EXPECT_TRUE(posted.body == "POST /p?q=1 Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ== a b 1 " + body);
  EXPECT_EQ(posted.headers.at(0), HttpHeaders::value_type("retry-after", "7"));
  EXPECT_EQ(client.get(server.url()).body, "GET / Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ== a b 0 ");
  EXPECT_EQ(server.connections(), 1);
}

TEST(HttpClient, FollowsNoRedirect) {
  const MockHttpServer server([](const Request& request) {
    return request.target == "/" ? Response{302, "", {{"Location", "/other"}}} : Response{};
  });
  EXPECT_EQ(HttpClient({}, {}).get(server.url()).status, 302);
}

TEST(HttpClient, ProbesWithoutARequest) {
  std::atomic<int> requests = 0;
  const MockHttpServer server([&](const Request&) { return Response{.body = std::to_string(++requests)}; });
  HttpClient client({}, {});
  client.probe(server.url());
  EXPECT_EQ(client.get(server.url()).body, "1");
}

TEST(HttpClient, NamesOnlyTheHostWhenThereIsNoAnswer) {
  const MockHttpServer server([](const Request&) { return Response{Response::kHangUp}; });
  const std::string failure = failure_of(
      [&] { HttpClient({}, {}).get(fmt::format("http://me:secret@127.0.0.1:{}/secret?secret", server.port())); });
  EXPECT_TRUE(failure.starts_with(fmt::format("08006 no answer from 127.0.0.1:{}: ", server.port()))) << failure;
  EXPECT_EQ(failure.find("secret"), std::string::npos);
}

TEST(HttpClient, GivesUpWhenStoppedOrOutOfTime) {
  std::stop_source stop;
  std::counting_semaphore<> released(0);
  const MockHttpServer server([&](const Request& request) {
    if (request.target == "/stop") stop.request_stop();
    released.acquire();
    return Response{};
  });
  EXPECT_TRUE(failure_of([&] {
                HttpClient({.timeout = 1h}, stop.get_token()).get(server.url() + "/stop");
              }).ends_with("the request was stopped"));
  EXPECT_TRUE(failure_of([&] { HttpClient({.timeout = 20ms}, {}).get(server.url()); }).starts_with("08006"));
  released.release(2);
}

TEST(HttpClient, LimitsTheResponse) {
  const MockHttpServer server(
      [](const Request&) { return Response{.body = std::string(HttpClient::kMaxResponseBytes + 1, 'x')}; });
  EXPECT_TRUE(failure_of([&] { HttpClient({}, {}).get(server.url()); }).ends_with("has over 16777216 bytes"));
}

TEST(HttpClient, RefusesBadHeadersAndUrls) {
  for (const HttpHeaders::value_type& header : HttpHeaders{{"A", "b\r\nC: d"}, {"A: b", "c"}, {"", "c"}}) {
    EXPECT_THROW(HttpClient({.headers = {header}}, {}), Error) << header.first;
  }
  for (const char* url : {"", "localhost:8081", "ftp://localhost/", "file:///x", "http://localhost/a b", "http://"}) {
    EXPECT_EQ(failure_of([&] { check_url("url", url); }), "22023 option \"url\" must be an http or https URL") << url;
  }
  EXPECT_NO_THROW(check_url("url", "HTTPS://[::1]:8443/a?b=c"));
}

}  // namespace
}  // namespace freshet
