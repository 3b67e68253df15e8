// The command line, starting and stopping.

#include "tests/support/harness.h"
#include "tests/support/raw_client.h"

namespace freshet::testing {
namespace {

using Lifecycle = ServerTest;

Finished serve(const fs::path& data, const Lines& flags = {"--port", "0"}) {
  Lines command = {kProgram, "serve", "--data", data};
  command.insert(command.end(), flags.begin(), flags.end());
  return run({command});
}

::testing::AssertionResult refused(const Finished& done, std::string_view reason) {
  if (done.status != 1 && done.status != 2) return ::testing::AssertionFailure() << done.status << ": " << done.output;
  return contains(done.output, reason);
}

TEST(Flags, BadOnesAreRefusedBeforeAnythingIsWritten) {
  const TempFolder folder;
  const std::pair<Lines, std::string> cases[] = {
      {{"--listen", "not-an-address"}, "give an IP address"},
      {{"--tls-cert", "server.crt"}, "--tls-key"},
      {{"--tls-required"}, "--tls-cert"},
      {{"--password-file", folder.path() / "missing"}, "could not read password file"},
      {{"--password-file", folder.path()}, "could not read password file"},
      {{"--password-file", "/dev/null"}, "is empty"},
      {{"--reset-password"}, "--password-file"},
      {{"--http-port", "65536"}, "--http-port"},
      {{"--http-port", "no"}, "--http-port"},
      {{"--memory", "lots"}, "--memory"},
      {{"--workers", "0"}, "--workers"},
      {{"--workers", "-1"}, "--workers"},
      {{"--port", "65536"}, "--port"},
      {{"--checkpoint-size", "lots"}, "--checkpoint-size"},
      {{"--checkpoint-interval", "nan"}, "--checkpoint-interval"},
      {{"--nonsense"}, "--nonsense"},
  };
  for (const auto& [flags, reason] : cases) EXPECT_TRUE(refused(serve(folder.path() / "data", flags), reason));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(DataFolder, OneWithOtherFilesIsLeftAlone) {
  const TempFolder folder;
  write_file(folder.path() / "thesis.txt", "precious");
  EXPECT_TRUE(refused(serve(folder.path()), folder.path().string()));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Lifecycle, ASecondServerGetsNeitherTheFolderNorThePort) {
  EXPECT_TRUE(refused(serve(server_.data()), "in use"));
  const TempFolder folder;
  EXPECT_TRUE(refused(serve(folder.path(), {"--port", std::to_string(server_.port())}), "could not listen"));
  EXPECT_EQ(outcome("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)"), "ok");
}

TEST_F(Lifecycle, AnUnknownFormatVersionIsRefused) {
  query("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  server_.stop();
  const fs::path file = server_.data() / "FORMAT";
  const std::string format = slt::read_file(file);
  write_file(file, std::string(format).insert(format.find_first_of("0123456789"), "99"));
  EXPECT_TRUE(refused(serve(server_.data()), "format"));
  write_file(file, format);
  start();
  EXPECT_EQ(query("SELECT * FROM t"), Lines{"1"});
}

TEST_F(Lifecycle, SigtermTellsClientsAndKeepsExactlyWhatWasCommitted) {
  query("CREATE STREAM s (id INT); CREATE VIEW v AS SELECT sum(id) AS ids FROM s");
  query("SET synchronous_commit = off");
  query("INSERT INTO s VALUES (1)");
  RawClient idle(server_.port()), in_transaction(server_.port()), copying(server_.port());
  for (RawClient* raw : {&idle, &in_transaction, &copying}) raw->log_in();
  in_transaction.query("BEGIN; INSERT INTO s VALUES (10)");
  copying.send(message('Q', terminated("COPY s FROM STDIN")) + message('d', "100\n"));
  copying.read_until('G');

  server_.stop();
  for (RawClient* raw : {&idle, &in_transaction, &copying}) EXPECT_EQ(raw->read_until('Z'), "E[57P01]$");
  start();
  EXPECT_EQ(query("SELECT * FROM v"), Lines{"1"});
}

class TestCommand : public ::testing::Test {
 protected:
  Finished test(std::string_view script, const Lines& flags = {}) {
    write_file(file_, script);
    Lines command = {kProgram, "test", file_, file_};
    command.insert(command.end(), flags.begin(), flags.end());
    return run({command});
  }

  TempFolder folder_;
  std::string file_ = folder_.path() / "rule.slt";
};

TEST_F(TestCommand, GivesEachFileAFreshServerThatItCanRestart) {
  const Finished done = test(
      "statement ok\nCREATE TABLE t (a INT)\n\nstatement ok\nCOPY t FROM STDIN\n----\n1\n\nrestart\n\n"
      "statement count 1\nINSERT INTO t VALUES (2)\n\nrestart kill\n\nquery I rowsort\nSELECT * FROM t\n----\n1\n2\n");
  EXPECT_EQ(done.status, 0) << done.output;
  EXPECT_TRUE(contains(done.output, "2 of 2 files passed"));
}

TEST_F(TestCommand, RestartsAfterWritesButKeepsTransactionsAndSettings) {
  const std::string table = "statement ok\nCREATE TABLE t (a INT)\n\n";
  const Finished done = test("statement ok\nSET TimeZone = 'Asia/Tokyo'\n\n" + table +
                                 "statement ok\nBEGIN\n\nstatement ok\nINSERT INTO t VALUES (1)\n\n"
                                 "statement ok\nROLLBACK\n\nquery I\nSELECT count(*) FROM t\n----\n0\n\n"
                                 "query T\nSHOW TimeZone\n----\nAsia/Tokyo\n",
                             {"--restart-after-writes"});
  EXPECT_EQ(done.status, 0) << done.output;

  // A setting inside a write is not repeated, which shows that the session has ended.
  const std::string mixed =
      "statement ok\nSET TimeZone = 'Asia/Tokyo'; CREATE TABLE t (a INT)\n\nquery T\nSHOW TimeZone\n----\nAsia/Tokyo\n";
  EXPECT_EQ(test(mixed).status, 0);
  EXPECT_TRUE(refused(test(mixed, {"--restart-after-writes"}), "wrong result"));
}

TEST_F(TestCommand, ShowsADiffWithFileAndLine) {
  const Finished done = test("# sums\n\nquery II\nSELECT 1, 1 + 1\n----\n1 3\n");
  EXPECT_TRUE(refused(done, file_ + ":3: wrong result"));
  EXPECT_TRUE(contains(done.output, "- 1 3\n+ 1 2\n"));
}

TEST_F(TestCommand, ReadsQueriesThroughViews) {
  const std::string table = "statement ok\nCREATE TABLE t (a INT); INSERT INTO t VALUES (1), (0), (2)\n\n";
  const std::string ordered = "query II\nSELECT a, a FROM t ORDER BY 1 DESC\n----\n2 2\n1 1\n0 0\n\n";
  const Finished done = test(table + ordered + ordered + "query error 22012\nSELECT 1 / a FROM t\n", {"--as-views"});
  EXPECT_EQ(done.status, 0) << done.output;
  EXPECT_TRUE(refused(test(table + "query I rowsort\nSELECT 2 / a FROM t\n----\n1\n2\n", {"--as-views"}), "22012"));

  // Only a SELECT may read the clock in this way.
  const std::string clock = "query I\nSELECT count(now())\n----\n1\n";
  EXPECT_EQ(test(clock).status, 0);
  EXPECT_TRUE(refused(test(clock, {"--as-views"}), "unexpected error"));
}

TEST_F(TestCommand, FailsOnFilesThatTestNothing) {
  EXPECT_TRUE(refused(test(""), "no statement or query"));
  EXPECT_TRUE(refused(test("SELECT 1;\n"), ":1: unknown record"));
  EXPECT_TRUE(refused(run({{kProgram, "test", folder_.path() / "missing.slt"}}), "could not open"));
  EXPECT_TRUE(refused(run({{kProgram, "test", folder_.path()}}), "could not read"));
}

TEST_F(TestCommand, UsesARunningServerButCannotRestartIt) {
  slt::ThrowawayServer server(kProgram);
  server.start();
  SqlClient client(server.port());
  query(client, "CREATE TABLE t (a INT); INSERT INTO t VALUES (5)");
  const Lines flags = {"--port", std::to_string(server.port())};
  EXPECT_EQ(test("query I\nSELECT * FROM t\n----\n5\n", flags).status, 0);
  EXPECT_TRUE(refused(test("statement ok\nSELECT 1\n\nrestart\n", flags), "without --port"));
}

}  // namespace
}  // namespace freshet::testing
