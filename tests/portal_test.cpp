// Results that are read some rows at a time: portals with a row limit, and cursors.

#include "tests/support/wire_test.h"

namespace freshet::testing {
namespace {

using Portals = WireTest;

const std::string kIds = "SELECT id FROM t ORDER BY id";

TEST_F(Portals, StopAtTheRowLimitAndGoOn) {
  const std::string two = execute_message("", 2);
  EXPECT_EQ(exchange(parse_message("", kIds) + bind_message() + two + two + two + kSync),
            "1 2 D(1) D(2) s D(3) C(SELECT 1) C(SELECT 0) Z(I)");
  EXPECT_EQ(exchange(bind_message() + execute_message("", 3) + execute_message() + kSync),
            "2 D(1) D(2) D(3) s C(SELECT 0) Z(I)");
  EXPECT_EQ(exchange(bind_message() + execute_message("", 1) + execute_message() + kSync),
            "2 D(1) s D(2) D(3) C(SELECT 2) Z(I)");
}

TEST_F(Portals, AWriteIsWholeWhateverTheLimit) {
  const std::string limited = bind_message() + execute_message("", 1);
  EXPECT_EQ(exchange(parse_message("", "INSERT INTO t VALUES (4), (5)") + limited + kSync), "1 2 C(INSERT 0 2) Z(I)");
  EXPECT_EQ(exchange(parse_message("", "INSERT INTO t VALUES (6), (7) RETURNING id") + limited + kSync),
            "1 2 D(6) s Z(I)");
  EXPECT_EQ(value("SELECT count(*) FROM t"), "7");
  EXPECT_EQ(exchange(unnamed("DELETE FROM t") + execute_message() + kSync), "1 2 C(DELETE 7) E[55000] Z(I)");
}

TEST_F(Portals, OutliveASyncOnlyInsideATransaction) {
  const std::string open = parse_message("", kIds) + bind_message({.portal = "p"}) + execute_message("p", 1) + kSync;
  const std::string next = execute_message("p", 1) + kSync;
  EXPECT_EQ(exchange(open), "1 2 D(1) s Z(I)");
  EXPECT_EQ(exchange(next), "E[34000] Z(I)");
  ask("BEGIN");
  EXPECT_EQ(exchange(open), "1 2 D(1) s Z(T)");
  EXPECT_EQ(value("SELECT count(*) FROM t"), "3");
  EXPECT_EQ(exchange(next), "D(2) s Z(T)");
  ask("COMMIT");
  EXPECT_EQ(exchange(next), "E[34000] Z(I)");
}

TEST_F(Portals, SeeTheMomentAtWhichTheyWereOpened) {
  ask("BEGIN; INSERT INTO t VALUES (4); DECLARE c CURSOR FOR " + kIds);
  exchange(parse_message("", kIds) + bind_message({.portal = "p"}) + kSync);
  ask("INSERT INTO t VALUES (5); DELETE FROM t WHERE id = 4");
  ask(*connect(), "DELETE FROM t WHERE id = 1");
  EXPECT_EQ(ask("FETCH ALL c"), "T(id:23) D(1) D(2) D(3) D(4) C(FETCH 4) Z(T)");
  EXPECT_EQ(exchange(execute_message("p") + kSync), "D(1) D(2) D(3) D(4) C(SELECT 4) Z(T)");
}

TEST_F(Portals, AreCursorsToo) {
  ask("BEGIN");
  EXPECT_EQ(exchange(unnamed("DECLARE c CURSOR FOR SELECT id FROM t WHERE id >= $1 ORDER BY id", {"1"}) +
                     describe_message('P', "c") + execute_message("c", 1) + kSync),
            "1 2 C(DECLARE CURSOR) T(id:23) D(1) s Z(T)");
  EXPECT_EQ(exchange(parse_message("", "FETCH 2 FROM c") + bind_message({.result_formats = {1}}) +
                     describe_message('P') + execute_message("", 1) + execute_message() + kSync),
            R"(1 2 T(id:23*) D(\00\00\00\02) s D(\00\00\00\03) C(FETCH 1) Z(T))");
  exchange(parse_message("", kIds) + bind_message({.portal = "p"}) + kSync);
  EXPECT_EQ(ask("MOVE p; FETCH p; CLOSE p"), "C(MOVE 1) T(id:23) D(2) C(FETCH 1) C(CLOSE CURSOR) Z(T)");
  EXPECT_EQ(exchange(close_message('P', "c") + unnamed("FETCH c") + kSync), "3 1 2 E[34000] Z(E)");
}

TEST_F(Portals, ABinaryCursorAnswersASimpleQueryInBinary) {
  ask("BEGIN; DECLARE c BINARY CURSOR FOR " + kIds);
  EXPECT_EQ(ask("FETCH c"), R"(T(id:23*) D(\00\00\00\01) C(FETCH 1) Z(T))");
  EXPECT_EQ(exchange(unnamed("FETCH c") + kSync), "1 2 D(2) C(FETCH 1) Z(T)");
}

TEST_F(Portals, ACursorNeedsABlockUnlessItHolds) {
  EXPECT_EQ(ask("DECLARE c CURSOR FOR SELECT 1"), "E[25P01] Z(I)");
  EXPECT_EQ(ask("DECLARE c CURSOR FOR SELECT 1 AS n; FETCH c"), "C(DECLARE CURSOR) T(n:23) D(1) C(FETCH 1) Z(I)");
  EXPECT_EQ(ask("FETCH c"), "E[34000] Z(I)");
}

TEST_F(Portals, AHeldCursorOutlivesACommitButNotItsOwnRollback) {
  ask("BEGIN; INSERT INTO t VALUES (4); DECLARE held CURSOR WITH HOLD FOR " + kIds + "; FETCH held; COMMIT");
  ask("BEGIN; DECLARE undone CURSOR WITH HOLD FOR SELECT 1; FETCH held; ROLLBACK");
  EXPECT_EQ(ask("FETCH undone"), "E[34000] Z(I)");
  ask("DROP TABLE t");
  EXPECT_EQ(ask("FETCH 5 held"), "T(id:23) D(3) D(4) C(FETCH 2) Z(I)");
  EXPECT_EQ(ask("CLOSE ALL; FETCH held"), "C(CLOSE CURSOR ALL) E[34000] Z(I)");
}

TEST_F(Portals, ASavepointClosesLaterCursorsAndLeavesEarlierOnesWhereTheyAre) {
  ask("BEGIN; DECLARE early CURSOR FOR " + kIds + "; SAVEPOINT s; DECLARE late CURSOR FOR SELECT 1; FETCH early");
  EXPECT_TRUE(ask("SELECT 1 / 0").ends_with("E[22012] Z(E)"));
  EXPECT_EQ(ask("FETCH early"), "E[25P02] Z(E)");
  EXPECT_EQ(ask("ROLLBACK TO s; FETCH early"), "C(ROLLBACK) T(id:23) D(2) C(FETCH 1) Z(T)");
  EXPECT_EQ(ask("FETCH late"), "E[34000] Z(E)");
}

TEST_F(Portals, ACursorThatFailedStaysFailed) {
  ask("BEGIN; DECLARE c CURSOR FOR SELECT 1 / (id - 3) FROM t; SAVEPOINT s");
  EXPECT_TRUE(ask("FETCH ALL c").ends_with("E[22012] Z(E)"));
  EXPECT_TRUE(ask("ROLLBACK TO s; FETCH c").ends_with("E[55000] Z(E)"));
}

// Whole, either result would take a day and terabytes.
TEST_F(Portals, DoOnlyTheWorkThatIsAskedFor) {
  const std::string endless =
      " CURSOR FOR SELECT n, repeat('x', 20) FROM (SELECT generate_series(1, 1000000000000) AS n) s;";
  ask("BEGIN; DECLARE a" + endless + "DECLARE b" + endless);
  for (int round = 1; round <= 3; ++round) {
    for (const std::string cursor : {"a", "b"}) {
      EXPECT_TRUE(contains(ask("MOVE 4999 " + cursor + "; FETCH " + cursor),
                           "D(" + std::to_string(5000 * round) + "," + std::string(20, 'x') + ")"));
    }
  }
  EXPECT_EQ(ask("CLOSE a"), "C(CLOSE CURSOR) Z(T)");
}

}  // namespace
}  // namespace freshet::testing
