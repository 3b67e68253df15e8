// Cancel, timeouts and termination. Each statement here would run for ever, so no test depends on timing.

#include "tests/support/wire_test.h"

namespace freshet::testing {
namespace {

const std::string kEndless = "SELECT count(*) FROM (SELECT generate_series(1, 1000000000000000)) s";

class Interruption : public WireTest {
 protected:
  /// Sends the messages, and returns the session's pid once its statement is running.
  std::string launch(const std::string& messages, RawClient& observer) {
    std::string pid = value("SELECT pg_backend_pid()");
    raw_->send(messages);
    EXPECT_TRUE(eventually(
        [&] { return value(observer, "SELECT state FROM pg_stat_activity WHERE pid = " + pid) == "active"; }));
    return pid;
  }

  void send_cancel_request() {
    RawClient canceller(port());
    canceller.send(packet(int32(80877102) + raw_->body('K')));
    EXPECT_EQ(canceller.read_until('Z'), "$");
  }
};

TEST_F(Interruption, ACancelRequestStopsOneStatement) {
  launch(unnamed(kEndless) + unnamed("SELECT 1") + kSync, *connect());
  send_cancel_request();
  EXPECT_TRUE(raw_->transcript_until('Z').ends_with("E[57014] Z(I)"));
  EXPECT_EQ(value("SELECT count(*) FROM t"), "3");
}

TEST_F(Interruption, ACancelRequestForAnIdleSessionDoesNothing) {
  if (against_postgres()) GTEST_SKIP() << "There a signal is still on its way when the request's connection closes.";
  send_cancel_request();
  EXPECT_EQ(value("SELECT count(*) FROM t"), "3");
}

TEST_F(Interruption, AnotherSessionCancelsAFetch) {
  const auto other = connect();
  ask("BEGIN; DECLARE c CURSOR FOR " + kEndless);
  const std::string pid = launch(message('Q', terminated("FETCH c")), *other);
  EXPECT_EQ(value(*other, "SELECT query FROM pg_stat_activity WHERE pid = " + pid), "FETCH c");
  EXPECT_EQ(value(*other, "SELECT pg_cancel_backend(" + pid + ")"), "t");
  EXPECT_TRUE(raw_->transcript_until('Z').ends_with("E[57014] Z(E)"));
  EXPECT_EQ(value(*other, "SELECT state FROM pg_stat_activity WHERE pid = " + pid), "idle in transaction (aborted)");
}

TEST_F(Interruption, AnotherSessionTerminatesAnIdleOne) {
  const std::string pid = value("BEGIN; DELETE FROM t; SELECT pg_backend_pid()");
  const auto other = connect();
  EXPECT_EQ(value(*other, "SELECT pg_terminate_backend(" + pid + ")"), "t");
  EXPECT_EQ(raw_->transcript_until('Z'), "E[57P01] $");
  EXPECT_EQ(value(*other, "SELECT count(*) FROM t"), "3");
}

TEST_F(Interruption, AnotherSessionTerminatesOneThatNeverReads) {
  const auto other = connect();
  const std::string pid =
      launch(unnamed("SELECT generate_series(1, 1000000000000), repeat('x', 10000)") + kSync, *other);
  EXPECT_EQ(value(*other, "SELECT pg_terminate_backend(" + pid + ")"), "t");
  EXPECT_TRUE(
      eventually([&] { return value(*other, "SELECT count(*) FROM pg_stat_activity WHERE pid = " + pid) == "0"; }));
}

TEST_F(Interruption, AStatementTimesOut) {
  const std::string limit = "SET LOCAL statement_timeout = 100";
  EXPECT_TRUE(ask(limit + ";" + kEndless).ends_with("E[57014] Z(I)"));
  EXPECT_EQ(raw_->error_field('M'), "canceling statement due to statement timeout");
  EXPECT_TRUE(exchange(unnamed("BEGIN") + unnamed(limit) + unnamed("SELECT pg_sleep(100000)") + kSync)
                  .ends_with("E[57014] Z(E)"));
}

TEST_F(Interruption, AnIdleTransactionTimesOut) {
  ask("SET idle_in_transaction_session_timeout = 1");
  EXPECT_EQ(value("SELECT count(*) FROM t"), "3");
  ask("BEGIN; DELETE FROM t");
  EXPECT_EQ(raw_->transcript_until('Z'), "E[25P03] $");
  EXPECT_EQ(value(*connect(), "SELECT count(*) FROM t"), "3");
}

TEST_F(Interruption, AnIdleSessionTimesOut) {
  ask("SET idle_session_timeout = 1");
  EXPECT_EQ(raw_->transcript_until('Z'), "E[57P05] $");
}

}  // namespace
}  // namespace freshet::testing
