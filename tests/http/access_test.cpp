// Logins, privileges, TLS, and the pages of other sites.

#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

class HttpAccess : public HttpTest {
 protected:
  /// The role, or else the outcome.
  std::string who(const Lines& headers = {}) const {
    const HttpAnswer answer = sql("SELECT current_user", headers);
    if (answer.status != 200) return answer.outcome();
    const size_t start = answer.body.find("[[\"") + 3;
    return answer.body.substr(start, answer.body.find('"', start) - start);
  }

  std::string base64(const std::string& text) {
    return query(fmt::format("SELECT encode(convert_to($${}$$, 'UTF8'), 'base64')", text)).at(0);
  }
  std::string login(const std::string& user_and_password) {
    return "Authorization: Basic " + base64(user_and_password);
  }
};

TEST_F(HttpAccess, NoPasswordIsAskedUntilOneIsSet) {
  query("CREATE USER ann; CREATE ROLE staff; CREATE USER root SUPERUSER");
  EXPECT_EQ(who(), "freshet");
  EXPECT_EQ(who({login("ann:")}), "ann");
  EXPECT_EQ(who({login("stranger:x")}), "freshet");
  EXPECT_EQ(who({login("staff:")}), "403 28000");

  query("ALTER ROLE freshet PASSWORD 'first:secret'; ALTER ROLE ann PASSWORD 'I\u00adX'");
  EXPECT_TRUE(sql("SELECT 1").headers["WWW-Authenticate"].starts_with("Basic "));
  EXPECT_EQ(post("/v1/streams/s", "").outcome(), "401 28P01");
  EXPECT_EQ(RawHttp(port()).upgrade("/v1/subscribe/s").outcome(), "401 28P01");
  EXPECT_EQ(ask(http_head("GET /healthz")).outcome(), "200");
  for (int times = 0; times < 2; ++times) {
    EXPECT_EQ(who({login("freshet:first:secret")}), "freshet");
    EXPECT_EQ(who({login("ann:\u2168")}), "ann");
    for (const std::string user : {"freshet", "root", "staff", "stranger"}) {
      EXPECT_EQ(
          sql("SELECT 1", {login(user + ":\u2168")}).body,
          R"({"error":{"code":"28P01","message":"password authentication failed for user \")" + user + "\\\"\"}}\n");
    }
  }
  for (const char* header : {"Authorization: Bearer x", "Authorization: Basic !", "Authorization: Basic YW5u"}) {
    EXPECT_EQ(who({header}), "401 28P01") << header;
  }
  EXPECT_FALSE(contains(server_.log(), "stranger"));
}

TEST_F(HttpAccess, AChangeOfARoleHoldsForTheNextRequestOfAnOpenConnection) {
  query("ALTER ROLE freshet PASSWORD 'first'; CREATE USER ann PASSWORD 'old'");
  const RawHttp client(port());
  const auto attempt = [&](const Lines& headers) {
    return client.ask(http_post("/v1/sql", "SELECT 1", headers)).outcome();
  };
  EXPECT_EQ(attempt({login("ann:old")}), "200");
  EXPECT_EQ(attempt({}), "401 28P01");
  query("ALTER ROLE ann PASSWORD 'new'");
  EXPECT_EQ(attempt({login("ann:old")}), "401 28P01");
  EXPECT_EQ(attempt({login("ann:new")}), "200");
  query("REVOKE CONNECT ON DATABASE freshet FROM PUBLIC");
  EXPECT_EQ(attempt({login("ann:new")}), "403 42501");
  query("ALTER ROLE ann NOLOGIN");
  EXPECT_EQ(attempt({login("ann:new")}), "403 28000");
  query("DROP ROLE ann");
  EXPECT_EQ(attempt({login("ann:new")}), "401 28P01");
}

TEST_F(HttpAccess, OnlyARightPasswordIsSparedTheDerivation) {
  // The verifier of "slow", by Python's hashlib.
  query(
      "ALTER ROLE freshet PASSWORD 'SCRAM-SHA-256$200000:YSBwaW5jaCBvZiBzYWx0Lg==$"
      "UJy6SwoEhtbpWy6vY3p/LwKOOg9gmqIIT9wDfgfTok0=:1jSTSo880egg+/WnATfmpwCKi9zc5pgFR7wxsCyWaCM='");
  const auto least_time = [&](const std::string& header, int tries, const std::string& expected) {
    auto least = std::chrono::steady_clock::duration::max();
    for (int i = 0; i < tries; ++i) {
      const auto start = std::chrono::steady_clock::now();
      EXPECT_EQ(who({header}), expected);
      least = std::min(least, std::chrono::steady_clock::now() - start);
    }
    return least;
  };
  const auto right = least_time(login("freshet:slow"), 30, "freshet");
  EXPECT_LT(right * 3, least_time(login("freshet:wrong"), 2, "401 28P01"));
}

TEST_F(HttpAccess, PrivilegesAndConnectionLimitsAreThoseOfTheRole) {
  query("CREATE STREAM s (id INT); CREATE USER ann CONNECTION LIMIT 1");
  const Lines ann = {login("ann:")};
  EXPECT_EQ(post("/v1/streams/s", "id\n1\n", ann).outcome(), "403 42501");
  query("GRANT INSERT ON s TO ann");
  EXPECT_EQ(post("/v1/streams/s", "id\n1\n", ann).outcome(), "200");
  EXPECT_EQ(sql("SELECT * FROM s", ann).outcome(), "403 42501");

  query("GRANT SELECT ON s TO ann");
  const RawHttp follower(port());
  follower.upgrade("/v1/subscribe/s?snapshot=false", ann);
  follower.frame();
  EXPECT_EQ(who(ann), "503 53300");
  query("REVOKE SELECT ON s FROM ann; INSERT INTO s VALUES (2)");
  EXPECT_TRUE(contains(follower.frame(), R"("code":"42501")"));
  EXPECT_EQ(who(ann), "ann");
}

TEST_F(HttpAccess, PagesOfOtherSitesAreRefused) {
  for (const std::string host : {"localhost", "LOCALHOST:80", "127.0.0.1:5481", "[::1]:5481"}) {
    EXPECT_EQ(who({"Host: " + host, "Origin: http://" + host}), "freshet") << host;
  }
  const Lines rebound = {"Host: other.example:5481", "Origin: http://other.example:5481"};
  EXPECT_EQ(who(rebound), "403 28000");
  EXPECT_EQ(who({"Host: 127.0.0.1.other.example"}), "403 28000");

  query("ALTER ROLE freshet PASSWORD 'first'");
  const std::string password = login("freshet:first");
  EXPECT_EQ(who({"Host: db.example", "Origin: https://db.example", password}), "freshet");
  for (const std::string origin : {"http://other.example", "null", "http://127.0.0.1:1", "http://127.0.0.1.example"}) {
    const Lines headers = {"Origin: " + origin, password};
    EXPECT_EQ(who(headers), "403 28000") << origin;
    EXPECT_EQ(post("/v1/streams/s", "", headers).outcome(), "403 28000");
    EXPECT_EQ(RawHttp(port()).upgrade("/v1/subscribe/s", headers).outcome(), "403 28000");
  }
}

TEST_F(HttpAccess, TlsSharesThePortAndMayBeRequired) {
  const TempFolder folder;
  const std::string certificate = folder.path() / "server.crt";
  const std::string key = folder.path() / "server.key";
  ASSERT_EQ(run({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
                  "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key}})
                .status,
            0);
  const auto secure = [&](const std::string& statement) {
    return curl({"--cacert", certificate, "-d", statement, fmt::format("https://127.0.0.1:{}/v1/sql", port())}).output;
  };
  restart({"--tls-cert", certificate, "--tls-key", key});
  EXPECT_EQ(who(), "freshet");
  EXPECT_TRUE(contains(secure("SELECT generate_series(1, 100000)"), R"([100000]],"command":"SELECT 100000")"));

  query("CREATE STREAM s (id INT); ALTER ROLE freshet PASSWORD '?>?>?>~'");
  const std::string password = login("freshet:?>?>?>~");
  server_.stop();
  server_.flags.emplace_back("--tls-required");
  server_.start();
  const HttpAnswer plain = sql("SELECT 1", {password});
  EXPECT_EQ(plain.outcome(), "403 28000");
  EXPECT_FALSE(plain.headers.contains("WWW-Authenticate"));
  EXPECT_EQ(ask(http_head("GET /healthz")).outcome(), "200");
  EXPECT_TRUE(contains(secure("SELECT 1"), "28P01"));

  const Finished browser = run({{"/usr/bin/python3", fs::path(kSourceFolder) / "tests/http/like_a_browser.py",
                                 std::to_string(port()), certificate, "freshet:?>?>?>~"}});
  EXPECT_EQ(browser.status, 0) << browser.output;
}

}  // namespace
}  // namespace freshet::testing
