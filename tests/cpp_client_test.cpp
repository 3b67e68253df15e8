// The C++ client library against a running server.

#include <fmt/format.h>

#include <cmath>

#include "freshet/client.h"
#include "tests/support/harness.h"
#include "tests/support/relay.h"

namespace freshet::testing {
namespace {

using namespace std::chrono_literals;
using Kind = client::Update::Kind;

constexpr client::Timestamp kTime = std::chrono::sys_days(2024y / 2 / 29) + 10h + 5min + 7s + 120ms;
constexpr const char* kAwkwardText = "it's \"a\"\ttab\n\\N \\. ; -- é 漢";

client::Address at(uint16_t port) { return fmt::format("host=127.0.0.1 port={}", port); }

Lines changes_of(const client::Update& update) {
  Lines lines;
  for (const auto& [diff, row] : update.changes) lines.push_back(fmt::format("{} {}", diff, lines_of({row})[0]));
  return lines;
}

std::string sqlstate_of(const auto& action) {
  try {
    action();
  } catch (const pqxx::sql_error& error) {
    return error.sqlstate();
  }
  return "ok";
}

TEST(CppClientValues, NamesAreReadAsInSqlAndAlwaysQuoted) {
  EXPECT_EQ(client::quoted_name("Shop.Orders"), R"("shop"."orders")");
  EXPECT_EQ(client::quoted_name(R"(s."A.""b")"), R"("s"."A.""b")");
  EXPECT_EQ(client::quoted_name("t; drop table t"), R"("t; drop table t")");
  EXPECT_THROW(client::quoted_name("a\"b"), std::invalid_argument);
  EXPECT_THROW(client::quoted_name(""), std::invalid_argument);
}

TEST(CppClientValues, TimestampsTakeTheirZone) {
  EXPECT_EQ(client::format_timestamp(kTime), "2024-02-29 10:05:07.120000+00");
  EXPECT_EQ(client::parse_timestamp("2024-02-29 10:05:07.12"), kTime);
  EXPECT_EQ(client::parse_timestamp("2024-02-29 15:35:07.12+05:30"), kTime);
  EXPECT_EQ(client::parse_timestamp("2024-02-29 02:05:07.12-08"), kTime);
  for (const char* text : {"infinity", "", "2024-02-29", "0044-03-15 00:00:00 BC"}) {
    EXPECT_THROW(client::parse_timestamp(text), std::invalid_argument) << text;
  }
}

TEST(CppClientValues, AnAddressKeepsItsPasswordToItself) {
  EXPECT_TRUE(contains(client::Address().set("password", R"(a' b\)").connection_string(), R"(password='a\' b\\')"));
  try {
    const client::Address malformed("password=top secret");
    FAIL();
  } catch (const std::invalid_argument& error) {
    EXPECT_FALSE(contains(error.what(), "secret"));
  }
}

class CppClient : public ServerTest {};

TEST_F(CppClient, QueriesAreTyped) {
  client::Connection db(at(server_.port()));
  db.execute("CREATE TABLE t (n BIGINT, x FLOAT8, yes BOOL, note TEXT, at TIMESTAMPTZ, nothing INT)");
  db.execute("SET TIME ZONE 'Asia/Kolkata'");
  EXPECT_EQ(db.execute("INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6)", INT64_MIN, 0.1 + 0.2, true, kAwkwardText, kTime,
                       std::nullopt),
            1u);
  const auto rows =
      db.query<int64_t, double, bool, std::string, client::Timestamp, std::optional<int>>("SELECT * FROM t");
  ASSERT_EQ(rows.size(), 1u);
  EXPECT_TRUE(rows[0] ==
              std::tuple(INT64_MIN, 0.1 + 0.2, true, std::string(kAwkwardText), kTime, std::optional<int>()));
  EXPECT_EQ(db.value<double>("SELECT $1::float8", -HUGE_VAL), -HUGE_VAL);
  EXPECT_EQ(db.value<int>("SELECT count(*) FROM t WHERE note = $1", std::string(kAwkwardText)), 1);

  EXPECT_THROW(db.value<int>("SELECT nothing FROM t"), std::invalid_argument);
  EXPECT_THROW(db.value<int>("SELECT n FROM t"), std::invalid_argument);
  EXPECT_THROW(db.value<int>("SELECT 1, 2"), std::invalid_argument);
  EXPECT_THROW(db.value<int>("SELECT 1 WHERE false"), pqxx::unexpected_rows);
  EXPECT_THROW(db.execute("SELECT $1", std::string("a\0b", 3)), std::invalid_argument);
  EXPECT_EQ(sqlstate_of([&] { db.execute("SELECT * FROM missing"); }), "42P01");
}

TEST_F(CppClient, AppendsInWholeBatches) {
  Lines notices;
  client::Connection db(at(server_.port()), [&](const std::string& notice) { notices.push_back(notice); });
  db.execute(R"(CREATE STREAM "Events" (n INT NOT NULL, note TEXT, other INT DEFAULT 7))");
  const auto count = [&] { return db.value<int>(R"(SELECT count(*) FROM "Events")"); };
  {
    client::Appender<std::optional<std::string>, std::optional<int>> events(db, R"("Events")", {"note", "n"}, 3);
    events.append(kAwkwardText, 1);
    events.append(std::nullopt, 2);
    EXPECT_EQ(count(), 0);
    events.append("", 3);
    EXPECT_EQ(query(R"(SELECT * FROM "Events")"), (Lines{fmt::format("1 {} 7", kAwkwardText), "2 NULL 7", "3  7"}));

    events.append("fine", 4);
    events.append("bad", std::nullopt);
    EXPECT_EQ(sqlstate_of([&] { events.flush(); }), "23502");
    EXPECT_EQ(events.pending(), 2u);
    events.discard();
    events.append("after", 5);
    events.flush();
    EXPECT_EQ(count(), 4);
    events.append("lost", 6);
  }
  ASSERT_FALSE(notices.empty());
  EXPECT_TRUE(contains(notices.back(), "never flushed"));
}

TEST_F(CppClient, AnAppenderFlushesAgainAfterADisconnect) {
  query("CREATE STREAM s (n INT)");
  Relay relay(server_.port());
  client::Connection db(at(relay.port()));
  client::Appender<int> events(db, "s");
  events.append(1);
  relay.aim(0);
  relay.cut();
  EXPECT_THROW(events.flush(), pqxx::broken_connection);
  relay.aim(server_.port());
  events.flush();
  EXPECT_EQ(query("SELECT * FROM s"), Lines{"1"});
}

TEST_F(CppClient, ASubscriptionResumesOrSaysThatItCouldNot) {
  query("CREATE TABLE t (n INT PRIMARY KEY); CREATE VIEW v AS SELECT sum(n) AS total FROM t; INSERT INTO t VALUES (1)");
  Relay relay(server_.port());
  client::Subscription v(at(relay.port()), "v");
  const auto expect = [&](Kind kind, const Lines& changes) {
    const client::Update update = v.next(30s).value();
    EXPECT_EQ(update.kind, kind);
    EXPECT_EQ(changes_of(update), changes);
    return update.reason;
  };
  expect(Kind::Started, {"1 1"});
  ASSERT_EQ(v.columns().size(), 1u);
  EXPECT_EQ(v.columns()[0].name, "total");
  EXPECT_FALSE(v.next(10ms));

  relay.cut();
  query("INSERT INTO t VALUES (2)");
  expect(Kind::Interrupted, {});
  expect(Kind::Resumed, {});
  expect(Kind::Changed, {"-1 1", "1 3"});

  relay.aim(0);
  server_.kill();
  expect(Kind::Interrupted, {});
  EXPECT_FALSE(v.next(100ms));
  start();
  query("INSERT INTO t VALUES (3)");
  relay.aim(server_.port());
  EXPECT_TRUE(contains(expect(Kind::Restarted, {"1 6"}), "too old"));

  query("DROP VIEW v");
  EXPECT_EQ(sqlstate_of([&] { v.next(); }), "42P01");
  EXPECT_EQ(sqlstate_of([&] { client::Subscription(at(relay.port()), "v"); }), "42P01");
}

TEST_F(CppClient, TheExampleRuns) {
  const Finished done = run({{FRESHET_CLIENT_EXAMPLE}, {"PGHOST=127.0.0.1", fmt::format("PGPORT={}", server_.port())}});
  EXPECT_TRUE(done.output.ends_with("\n1 tea 5050\n5050\n")) << done.output;
}

}  // namespace
}  // namespace freshet::testing
