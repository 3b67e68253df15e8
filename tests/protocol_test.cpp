// The Postgres wire protocol, as well-behaved clients use it.

#include <libpq-fe.h>

#include <array>

#include "tests/support/harness.h"
#include "tests/support/raw_client.h"

namespace freshet::testing {
namespace {

using Protocol = ServerTest;
using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

TEST_F(Protocol, DeclinesEncryptionAndGoesOn) {
  RawClient raw(server_.port());
  for (const uint32_t request : {80877104, 80877103}) {
    raw.send(packet(int32(request)));
    EXPECT_EQ(raw.read(1), "N");
  }
  raw.log_in();
  EXPECT_EQ(raw.query("SELECT 1"), "TDCZ");
}

TEST_F(Protocol, OffersItsOwnVersionToANewerClient) {
  RawClient raw(server_.port());
  raw.send(login_packet(terminated("_pq_.wish") + terminated("on"), 3 << 16 | 2));
  EXPECT_TRUE(raw.read_until('Z').starts_with("vR"));
  EXPECT_EQ(raw.body('v'), int32(3 << 16) + int32(1) + terminated("_pq_.wish"));
}

TEST_F(Protocol, ReportsSettingsAtFirstAndOnChange) {
  for (const char* name : {"server_version", "server_encoding", "client_encoding", "DateStyle", "IntervalStyle",
                           "TimeZone", "integer_datetimes", "standard_conforming_strings", "application_name"}) {
    EXPECT_NE(PQparameterStatus(client_->handle(), name), nullptr) << name;
  }
  query("SET application_name = 'rules'");
  EXPECT_STREQ(PQparameterStatus(client_->handle(), "application_name"), "rules");
  query("SET TIME ZONE 'asia/tokyo'");
  EXPECT_STREQ(PQparameterStatus(client_->handle(), "TimeZone"), "Asia/Tokyo");
}

TEST_F(Protocol, AppliesStartupOptions) {
  RawClient raw(server_.port());
  raw.send(login_packet(terminated("options") + terminated(R"(-c synchronous_commit=off --application-name=a\ b)")));
  raw.read_until('Z');
  raw.query("SHOW synchronous_commit");
  EXPECT_TRUE(raw.body('D').ends_with(int32(3) + "off"));
  raw.query("SHOW application_name");
  EXPECT_TRUE(raw.body('D').ends_with(int32(3) + "a b"));

  RawClient abroad(server_.port());
  abroad.send(login_packet(terminated("TimeZone") + terminated("Asia/Tokyo")));
  abroad.read_until('Z');
  abroad.query("SELECT to_timestamp(0)");
  EXPECT_TRUE(abroad.body('D').ends_with("1970-01-01 09:00:00+09"));

  RawClient refused(server_.port());
  refused.send(login_packet(terminated("no_such_setting") + terminated("1")));
  EXPECT_EQ(refused.read_until('Z'), "RE[42704]$");
}

TEST_F(Protocol, DescribesColumnsAsPostgresDoes) {
  query(
      "CREATE TABLE t (a BOOLEAN, b SMALLINT, c INT, d BIGINT, e REAL, f FLOAT8, g NUMERIC, h NUMERIC(10,4), "
      "i TEXT, j VARCHAR(7), k DATE, l TIMESTAMP, m TIMESTAMP(3), n INTERVAL)");
  // From pg_attribute: atttypid, attlen, atttypmod.
  const std::vector<std::array<int, 3>> expected = {
      {16, 1, -1},        {21, 2, -1},  {23, 4, -1},    {20, 8, -1},   {700, 4, -1},  {701, 8, -1}, {1700, -1, -1},
      {1700, -1, 655368}, {25, -1, -1}, {1043, -1, 11}, {1082, 4, -1}, {1114, 8, -1}, {1114, 8, 3}, {1186, 16, -1}};
  const Result result(PQexec(client_->handle(), "SELECT * FROM t"), PQclear);
  std::vector<std::array<int, 3>> actual(PQnfields(result.get()));
  for (int i = 0; i < std::ssize(actual); ++i) {
    actual[i] = {static_cast<int>(PQftype(result.get(), i)), PQfsize(result.get(), i), PQfmod(result.get(), i)};
  }
  EXPECT_EQ(actual, expected);
}

TEST_F(Protocol, AnswersEachStatementAndTellsTheTransactionStatus) {
  RawClient raw(server_.port());
  raw.log_in();
  for (const char* nothing : {"", " ; ", "-- ping"}) EXPECT_EQ(raw.query(nothing), "IZ");
  EXPECT_EQ(raw.query("SELECT 1; SELECT 2"), "TDCTDCZ");
  EXPECT_EQ(raw.body('Z'), "I");
  raw.query("BEGIN");
  EXPECT_EQ(raw.body('Z'), "T");
  EXPECT_EQ(raw.query("SELECT * FROM missing"), "E[42P01]Z");
  EXPECT_EQ(raw.body('Z'), "E");
  raw.query("COMMIT");
  EXPECT_EQ(raw.body('C'), terminated("ROLLBACK"));
}

TEST_F(Protocol, CountsAnErrorsPositionInCharacters) {
  RawClient raw(server_.port());
  raw.log_in();
  EXPECT_EQ(raw.query("SELECT 'żółć', nope"), "E[42703]Z");
  EXPECT_EQ(raw.error_field('P'), "16");
  EXPECT_EQ(raw.error_field('V'), "ERROR");
}

TEST_F(Protocol, CopyDataMayBeCutAnywhere) {
  query("CREATE STREAM s (id INT, name TEXT)");
  RawClient raw(server_.port());
  raw.log_in();
  std::string bytes = message('Q', terminated("COPY s FROM STDIN (FORMAT csv); SELECT 1"));
  for (const char byte : std::string("1,\"ż\n\"\"a\"\n2,b\n")) bytes += message('d', {&byte, 1}) + message('d');
  for (const char byte : bytes + message('H') + message('S') + message('c')) raw.send({&byte, 1});
  EXPECT_EQ(raw.read_until('Z'), "GCTDCZ");
  EXPECT_EQ(query("SELECT * FROM s ORDER BY id"), (Lines{"1 ż\n\"a", "2 b"}));
  EXPECT_EQ(raw.query("COPY s TO STDOUT"), "HddcCZ");
}

TEST_F(Protocol, CarriesLargeStatementsAndResults) {
  const std::string text(3 << 20, 'x');
  EXPECT_TRUE(query("SELECT '" + text + "'") == Lines{text});
}

TEST_F(Protocol, PsqlCopiesInAndOut) {
  const TempFolder folder;
  const std::string csv = "id,name\n1,\"a,\"\"b\"\"\"\n2,\n3,\"\"\n";
  write_file(folder.path() / "in.csv", csv);
  query("CREATE TABLE t (id INT PRIMARY KEY, name TEXT)");
  const Finished done = psql(
      server_.port(), folder.path(),
      {"-c", R"(\copy t FROM in.csv CSV HEADER)", "-c", R"(\copy (SELECT * FROM t ORDER BY id) TO out.csv CSV HEADER)",
       "-c", R"(\copy (SELECT * FROM t ORDER BY id) TO out.txt)"});
  ASSERT_EQ(done.status, 0) << done.output;
  EXPECT_EQ(slt::read_file(folder.path() / "out.csv"), csv);
  EXPECT_EQ(slt::read_file(folder.path() / "out.txt"), "1\ta,\"b\"\n2\t\\N\n3\t\n");
}

// A COPY runs for as long as its client likes, so no timing is involved.
TEST_F(Protocol, CancelsOnlyWithTheRightKey) {
  query("CREATE STREAM s (id INT)");
  RawClient raw(server_.port());
  raw.log_in();
  const auto copy_and_cancel = [&](const std::string& key) {
    raw.send(message('Q', terminated("COPY s FROM STDIN")));
    raw.read_until('G');
    RawClient canceller(server_.port());
    canceller.send(packet(int32(80877102) + key));
    EXPECT_EQ(canceller.read_until('Z'), "$");
    raw.send(message('d', "1\n") + message('c'));
    return raw.read_until('Z');
  };
  std::string wrong_key = raw.body('K');
  wrong_key.back() ^= 1;
  EXPECT_EQ(copy_and_cancel(raw.body('K')), "E[57014]Z");
  EXPECT_EQ(copy_and_cancel(wrong_key), "CZ");
  EXPECT_EQ(query("SELECT count(*) FROM s"), Lines{"1"});
}

TEST_F(Protocol, LimitsConnections) {
  server_.stop();
  start({"--max-connections", "2"});
  const auto try_login = [&] {
    RawClient raw(server_.port());
    raw.send(login_packet());
    return raw.read_until('Z');
  };
  {
    const SqlClient second(server_.port());
    EXPECT_EQ(try_login(), "E[53300]$");
  }
  EXPECT_TRUE(eventually([&] { return try_login().ends_with('Z'); }));
}

}  // namespace
}  // namespace freshet::testing
