// Parse, Bind, Describe, Execute, Close, Flush and Sync, message by message.

#include <thread>

#include "tests/support/wire_test.h"

namespace freshet::testing {
namespace {

using Extended = WireTest;

TEST_F(Extended, InfersParameterTypesAndKeepsDeclaredOnes) {
  const std::string sql = "SELECT id, name FROM t WHERE id = $1 AND name = $2";
  EXPECT_EQ(exchange(parse_message("", sql) + describe_message('S') + kSync), "1 t(23,25) T(id:23,name:25) Z(I)");
  EXPECT_EQ(exchange(parse_message("", sql, {21, 1043}) + describe_message('S') + kSync),
            "1 t(21,1043) T(id:23,name:25) Z(I)");
  EXPECT_EQ(exchange(parse_message("", sql, {0, 705, 20}) + describe_message('S') + kSync),
            "1 t(23,25,20) T(id:23,name:25) Z(I)");
  EXPECT_EQ(exchange(parse_message("", "INSERT INTO t VALUES ($1, $2)") + describe_message('S') + kSync),
            "1 t(23,25) n Z(I)");
  EXPECT_EQ(exchange(parse_message("", "SELECT $2::int") + kSync), "E[42P18] Z(I)");
}

TEST_F(Extended, EachParameterAndColumnHasItsOwnFormat) {
  exchange(parse_message("s", "SELECT $1::int AS a, $2::int AS b, $3::text AS c") + kSync);
  const auto run = [&](Bind bind) {
    bind.statement = "s";
    return exchange(bind_message(bind) + describe_message('P') + execute_message() + kSync);
  };
  EXPECT_EQ(run({.values = {int32(7), "8", std::nullopt}, .value_formats = {1, 0, 1}, .result_formats = {0, 1, 1}}),
            R"(2 T(a:23,b:23*,c:25*) D(7,\00\00\00\08,null) C(SELECT 1) Z(I))");
  EXPECT_EQ(run({.values = {int32(1), int32(2), ""}, .value_formats = {1}}),
            "2 T(a:23,b:23,c:25) D(1,2,) C(SELECT 1) Z(I)");
  EXPECT_EQ(run({.values = {"1", "2"}}), "E[08P01] Z(I)");
  EXPECT_EQ(run({.values = {"1", "2", "3"}, .value_formats = {0, 0}}), "E[08P01] Z(I)");
  EXPECT_EQ(run({.values = {"1", "2", "3"}, .result_formats = {0, 0}}), "E[08P01] Z(I)");
  EXPECT_EQ(run({.values = {"one", "2", "3"}}), "E[22P02] Z(I)");
  EXPECT_EQ(run({.values = {"1", "2", "\xff"}}), "E[22021] Z(I)");
  EXPECT_EQ(run({.values = {"1", "2", terminated("a")}}), "E[22021] Z(I)");
  EXPECT_EQ(run({.values = {"five!", int32(2), ""}, .value_formats = {1}}), "E[22P03] Z(I)");
}

TEST_F(Extended, TellsTheTableAndModifierOfAColumn) {
  ask("CREATE TABLE u (skipped INT, price NUMERIC(10,4))");
  const auto table = static_cast<uint32_t>(std::stoul(value("SELECT 'u'::regclass::oid")));
  exchange(parse_message("", "SELECT price AS p, 1 AS one FROM u") + describe_message('S') + kSync);
  EXPECT_EQ(raw_->body('T'), int16(2) +  //
                                 terminated("p") + int32(table) + int16(2) + int32(1700) + int16(-1) + int32(655368) +
                                 int16(0) +  //
                                 terminated("one") + int32(0) + int16(0) + int32(23) + int16(4) + int32(-1) + int16(0));
}

TEST_F(Extended, AnswersATextWithNoStatement) {
  for (const char* nothing : {"", " ; ", "-- ping"}) {
    EXPECT_EQ(exchange(parse_message("", nothing) + describe_message('S') + bind_message() + describe_message('P') +
                       execute_message() + kSync),
              "1 t() n 2 n I Z(I)");
  }
  EXPECT_EQ(exchange(parse_message("", "SELECT 1; SELECT 2") + kSync), "E[42601] Z(I)");
}

TEST_F(Extended, RunsUtilityStatements) {
  EXPECT_EQ(exchange(unnamed("BEGIN") + unnamed("SET extra_float_digits = 3") + kSync), "1 2 C(BEGIN) 1 2 C(SET) Z(T)");
  EXPECT_EQ(exchange(parse_message("", "SHOW timezone") + describe_message('S') + kSync), "1 t() T(TimeZone:25) Z(T)");
  EXPECT_EQ(exchange(parse_message("", "COMMIT") + bind_message() + execute_message("", 1) + kSync),
            "1 2 C(COMMIT) Z(I)");
}

TEST_F(Extended, DefinitionsArePlannedWhenTheyRun) {
  EXPECT_EQ(exchange(parse_message("make", "CREATE TABLE u (a INT)") + parse_message("drop", "DROP TABLE u") + kSync),
            "1 1 Z(I)");
  const std::string both = bind_message({.statement = "make"}) + execute_message() +
                           bind_message({.statement = "drop"}) + execute_message() + kSync;
  for (int round = 0; round < 2; ++round) EXPECT_EQ(exchange(both), "2 C(CREATE TABLE) 2 C(DROP TABLE) Z(I)");
}

TEST_F(Extended, FlushSendsWithoutEndingTheTransaction) {
  EXPECT_EQ(exchange(unnamed("INSERT INTO t VALUES (4)") + kFlush, 'C'), "1 2 C(INSERT 0 1)");
  const auto other = connect();
  EXPECT_EQ(value(*other, "SELECT count(*) FROM t"), "3");
  EXPECT_EQ(exchange(kSync), "Z(I)");
  EXPECT_EQ(value(*other, "SELECT count(*) FROM t"), "4");
}

TEST_F(Extended, AnErrorSkipsToTheSyncAndUndoesWhatCameBefore) {
  const std::string insert = "INSERT INTO t VALUES ($1)";
  EXPECT_EQ(exchange(unnamed(insert, {"4"}) + unnamed(insert, {"1"}) + unnamed(insert, {"5"}) + kSync),
            "1 2 C(INSERT 0 1) 1 2 E[23505] Z(I)");
  EXPECT_EQ(value("SELECT count(*) FROM t"), "3");
  EXPECT_EQ(exchange(parse_message("", "SELECT nope") + kFlush, 'E'), "E[42703]");
  EXPECT_EQ(raw_->error_field('P'), "8");
  EXPECT_EQ(exchange(bind_message() + kSync), "Z(I)");
}

TEST_F(Extended, AFailedTransactionTakesOnlyItsEnd) {
  exchange(parse_message("s", "SELECT 1") + kSync);
  ask("BEGIN; SELECT 1 / 0");
  EXPECT_EQ(exchange(parse_message("", "SELECT 1") + kSync), "E[25P02] Z(E)");
  EXPECT_EQ(exchange(bind_message({.statement = "s"}) + kSync), "E[25P02] Z(E)");
  EXPECT_EQ(exchange(unnamed("COMMIT") + kSync), "1 2 C(ROLLBACK) Z(I)");
}

TEST_F(Extended, NamesMustBeNewAndKnown) {
  EXPECT_EQ(exchange(parse_message("s", "SELECT 1") + parse_message("s", "SELECT 2") + kSync), "1 E[42P05] Z(I)");
  const std::string bind = bind_message({.portal = "p", .statement = "s"});
  EXPECT_EQ(exchange(bind + bind + kSync), "2 E[42P03] Z(I)");
  EXPECT_EQ(exchange(execute_message("p") + kSync), "E[34000] Z(I)");
  EXPECT_EQ(exchange(close_message('S', "s") + close_message('S', "s") + close_message('P', "p") + bind + kSync),
            "3 3 3 E[26000] Z(I)");
  exchange(parse_message("", "SELECT 1") + kSync);
  EXPECT_EQ(exchange(bind_message() + kSync), "2 Z(I)");
  ask("SELECT 2");
  EXPECT_EQ(exchange(bind_message() + kSync), "E[26000] Z(I)");
}

TEST_F(Extended, SharesNamesWithSql) {
  ask("PREPARE from_sql (bigint) AS SELECT name FROM t WHERE id = $1");
  EXPECT_EQ(exchange(describe_message('S', "from_sql") + bind_message({.statement = "from_sql", .values = {"2"}}) +
                     execute_message() + kSync),
            "t(20) T(name:25) 2 D(b) C(SELECT 1) Z(I)");
  exchange(parse_message("parsed", "UPDATE t SET name = $1 WHERE id > $2") + kSync);
  EXPECT_EQ(ask("EXECUTE parsed('z', 0 + 1)"), "C(UPDATE 2) Z(I)");
  EXPECT_EQ(exchange(parse_message("", "EXECUTE from_sql(2)") + describe_message('S') + bind_message() +
                     execute_message() + kSync),
            "1 t() T(name:25) 2 D(z) C(SELECT 1) Z(I)");
  EXPECT_EQ(ask("DEALLOCATE parsed"), "C(DEALLOCATE) Z(I)");
  EXPECT_EQ(exchange(describe_message('S', "parsed") + kSync), "E[26000] Z(I)");
  EXPECT_EQ(exchange(unnamed("DEALLOCATE ALL") + describe_message('S', "from_sql") + kSync),
            "1 2 C(DEALLOCATE ALL) E[26000] Z(I)");
}

TEST_F(Extended, APreparedStatementFollowsTheCatalog) {
  exchange(parse_message("s", "SELECT * FROM t WHERE id = $1") + kSync);
  const std::string run = bind_message({.statement = "s", .values = {"1"}}) + execute_message() + kSync;
  const auto other = connect();
  ask(*other, "DROP TABLE t");
  EXPECT_EQ(exchange(run), "E[42P01] Z(I)");
  ask(*other, "CREATE TABLE t (id INT, name TEXT); INSERT INTO t VALUES (1, 'new')");
  EXPECT_EQ(exchange(run), "2 D(1,new) C(SELECT 1) Z(I)");
  ask(*other, "DROP TABLE t; CREATE TABLE t (id INT, name INT)");
  EXPECT_EQ(exchange(run), "E[0A000] Z(I)");
  EXPECT_EQ(raw_->error_field('R'), "RevalidateCachedQuery");
}

TEST_F(Extended, APreparedStatementFollowsTheSession) {
  exchange(parse_message("s", "SELECT $1::timestamptz::text") + kSync);
  const std::string run =
      bind_message({.statement = "s", .values = {"2020-01-01 00:00+00"}}) + execute_message() + kSync;
  ask("SET TIME ZONE 'Asia/Tokyo'");
  EXPECT_EQ(exchange(run), "2 D(2020-01-01 09:00:00+09) C(SELECT 1) Z(I)");
}

TEST_F(Extended, TextsThatDifferInLiteralsKeepTheirOwn) {
  exchange(parse_message("one", "SELECT name FROM t WHERE id = 1") +
           parse_message("two", "SELECT name FROM t WHERE id = 2") + kSync);
  EXPECT_EQ(exchange(bind_message({.statement = "two"}) + execute_message() + bind_message({.statement = "one"}) +
                     execute_message() + kSync),
            "2 D(b) C(SELECT 1) 2 D(a) C(SELECT 1) Z(I)");
}

TEST_F(Extended, Copies) {
  EXPECT_EQ(exchange(unnamed("COPY t FROM STDIN") + kSync, 'G'), "1 2 G");
  EXPECT_EQ(exchange(message('d', "4\td\n") + message('c') + kSync), "C(COPY 1) Z(I)");
  exchange(unnamed("COPY t FROM STDIN") + kSync, 'G');
  EXPECT_EQ(exchange(message('d', "5\te\n") + message('f', terminated("enough")) + kSync), "E[57014] Z(I)");
  exchange(unnamed("COPY t FROM STDIN") + kSync, 'G');
  EXPECT_EQ(exchange(message('d', "five\te\n") + message('c') + kSync), "E[22P02] Z(I)");
  EXPECT_EQ(exchange(parse_message("", "COPY (SELECT id FROM t WHERE id > 2 ORDER BY id) TO STDOUT") + bind_message() +
                     describe_message('P') + execute_message("", 1) + kSync),
            R"(1 2 n H d(3\0a) d(4\0a) c C(COPY 2) Z(I))");
}

TEST_F(Extended, RacingUpdatesNeitherFailNorAreLost) {
  constexpr int kWriters = 4;
  constexpr int kRounds = 25;
  ask("CREATE TABLE counter (n INT); INSERT INTO counter VALUES (0)");
  {
    std::vector<std::jthread> writers;
    for (int i = 0; i < kWriters; ++i) {
      writers.emplace_back([this] {
        const auto raw = connect();
        for (int round = 0; round < kRounds; ++round) {
          raw->send(unnamed("UPDATE counter SET n = n + $1 RETURNING 0", {"1"}) + kSync);
          EXPECT_EQ(raw->transcript_until('Z'), "1 2 D(0) C(UPDATE 1) Z(I)");
        }
      });
    }
  }
  EXPECT_EQ(value("SELECT n FROM counter"), std::to_string(kWriters * kRounds));
}

/// What PostgreSQL does otherwise.
class ExtendedBeyondPostgres : public WireTest {
 protected:
  void SetUp() override {
    if (against_postgres()) GTEST_SKIP();
    WireTest::SetUp();
  }
};

// Each way, it is far more than the buffers of the sockets hold.
TEST_F(ExtendedBeyondPostgres, AClientMaySendAWholePipelineBeforeItReads) {
  constexpr size_t kStatements = 300;
  const std::string text(100'000, 'x');
  std::string pipeline = parse_message("", "SELECT $1::text");
  std::string expected = "1";
  for (size_t i = 0; i < kStatements; ++i) {
    pipeline += bind_message({.values = {text + std::to_string(i)}}) + execute_message();
    expected += "2DC";
  }
  ASSERT_TRUE(raw_->send(pipeline + kSync));
  EXPECT_EQ(raw_->read_until('Z'), expected + "Z");
  EXPECT_TRUE(raw_->body('D').ends_with("x299"));
}

TEST_F(ExtendedBeyondPostgres, AMalformedMessageEndsTheConnection) {
  const std::string names = terminated("") + terminated("");
  for (const std::string& bad :
       {message('P', "no end"), message('P', names + int16(2) + int32(23)), message('P', names + int16(0) + "more"),
        message('B', names + int16(1) + int16(2) + int16(0) + int16(0)),
        message('B', names + int16(0) + int16(1) + int32(100) + "short"),
        message('B', names + int16(0) + int16(1) + int32(-2) + int16(0)), message('D', terminated("X")), message('C'),
        message('E', terminated("")), parse_message("\xff", "SELECT 1"),
        parse_message(std::string(1001, 'n'), "SELECT 1"), message('p', "secret")}) {
    raw_ = connect();
    EXPECT_EQ(exchange(bad + kSync), "E[08P01] $");
  }
}

TEST_F(ExtendedBeyondPostgres, RefusesATypeThatItLacks) {
  EXPECT_EQ(exchange(parse_message("", "SELECT $1", {600}) + kSync), "E[0A000] Z(I)");
}

TEST_F(ExtendedBeyondPostgres, NothingCanRunItself) {
  exchange(parse_message("loop", "EXECUTE loop") + kSync);
  EXPECT_EQ(ask("EXECUTE loop"), "E[0A000] Z(I)");
  ask("BEGIN; DECLARE c CURSOR FOR SELECT 1");
  EXPECT_EQ(exchange(parse_message("", "FETCH c") + bind_message({.portal = "p"}) + close_message('P', "c") +
                     parse_message("", "FETCH p") + bind_message({.portal = "c"}) + execute_message("c") + kSync),
            "1 2 3 1 2 E[55000] Z(E)");
}

TEST_F(ExtendedBeyondPostgres, LimitsTheStatementsAndPortalsOfASession) {
  std::string statements;
  for (int i = 0; i <= 10'000; ++i) statements += parse_message(std::to_string(i), "SELECT 1");
  raw_->send(statements + kSync);
  EXPECT_EQ(raw_->read_until('Z'), std::string(10'000, '1') + "E[54000]Z");
  std::string portals;
  for (int i = 0; i <= 1000; ++i) portals += bind_message({.portal = std::to_string(i), .statement = "0"});
  raw_->send(portals + kSync);
  EXPECT_EQ(raw_->read_until('Z'), std::string(1000, '2') + "E[54000]Z");
  EXPECT_EQ(exchange(close_message('S', "0") + parse_message("more", "SELECT 1") + kSync), "3 1 Z(I)");
}

}  // namespace
}  // namespace freshet::testing
