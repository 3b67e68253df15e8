// SUBSCRIBE as a client meets it. The results are worked out from the manual.

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/harness.h"
#include "tests/support/raw_client.h"

namespace freshet::testing {
namespace {

/// A cursor with progress rows, on a connection of its own.
class Follower {
 public:
  Follower(uint16_t port, const std::string& relation, const std::string& options = "", const std::string& setup = "")
      : client(port) {
    if (!setup.empty()) query(client, setup);
    query(client, fmt::format("DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE {} WITH (progress{})", relation, options));
  }

  /// The rows of the next epoch as they come, without the epoch.
  Lines next() {
    Lines lines;
    const std::string earlier = std::exchange(epoch, "");
    while (true) {
      const std::string line = query(client, "FETCH 1 FROM c").at(0);
      const size_t space = line.find(' ');
      if (epoch.empty()) epoch = line.substr(0, space);
      EXPECT_EQ(line.substr(0, space), epoch);
      if (line[space + 1] == '0') break;
      lines.push_back(line.substr(space + 1));
    }
    EXPECT_GT(std::stoll(epoch), std::stoll(earlier));
    return lines;
  }

  Lines next_sorted() {
    Lines lines = next();
    std::ranges::sort(lines);
    return lines;
  }

  /// Reads on to the error that ends it.
  std::string ending() {
    std::string code;
    while ((code = outcome(client, "FETCH 1 FROM c")) == "ok") continue;
    return code;
  }

  SqlClient client;
  std::string epoch = "-1";
};

class Subscribe : public ServerTest {
 protected:
  void SetUp() override {
    start({"--clock", "manual"});
    query(R"(CREATE TABLE t (id INT PRIMARY KEY, team TEXT, score INT);
             CREATE VIEW totals AS SELECT team, sum(score) AS total FROM t GROUP BY team;
             CREATE STREAM s (n INT, note TEXT);
             INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20))");
  }

  Follower follow(const std::string& relation, const std::string& options = "") {
    return {server_.port(), relation, options};
  }

  /// One that has read its start.
  Follower caught_up(const std::string& relation) {
    Follower follower = follow(relation);
    follower.next();
    return follower;
  }

  std::string resuming(const std::string& relation, const std::string& epoch) {
    return outcome(
        fmt::format("DECLARE r CURSOR WITH HOLD FOR SUBSCRIBE {} WITH (after = {}); CLOSE r", relation, epoch));
  }

  RawClient& raw() {
    if (!raw_) raw_.emplace(server_.port()).log_in();
    return *raw_;
  }

  std::optional<RawClient> raw_;
};

TEST_F(Subscribe, GivesTheSnapshotAndThenEachCommit) {
  Follower totals = follow("totals");
  query("UPDATE t SET score = 11 WHERE id = 1");
  query("DELETE FROM t WHERE id = 2");
  EXPECT_EQ(totals.next_sorted(), (Lines{"1 a 10", "1 b 20"}));
  EXPECT_EQ(totals.next(), (Lines{"-1 a 10", "1 a 11"}));
  EXPECT_EQ(totals.next(), Lines{"-1 b 20"});
}

TEST_F(Subscribe, CanLeaveOutTheSnapshotAndProgress) {
  query("BEGIN; DECLARE c CURSOR FOR SUBSCRIBE TO t WITH (snapshot = false)");
  SqlClient writer(server_.port());
  testing::query(writer, "INSERT INTO t VALUES (3, NULL, 30)");
  const Lines rows = query("FETCH ALL FROM c");
  ASSERT_EQ(rows.size(), 1u);
  EXPECT_TRUE(rows[0].ends_with(" 1 3 NULL 30")) << rows[0];
}

TEST_F(Subscribe, ConsolidatesWhatUsersCannotTellApart) {
  query("CREATE TABLE bag (x INT); CREATE VIEW ranked AS SELECT team FROM t ORDER BY score");
  Follower bag = caught_up("bag");
  Follower ranked = caught_up("ranked");
  query("INSERT INTO bag VALUES (1), (1), (1), (2)");
  EXPECT_EQ(bag.next(), (Lines{"3 1", "1 2"}));
  query("DELETE FROM bag; INSERT INTO bag VALUES (2), (1)");
  EXPECT_EQ(bag.next(), Lines{"-2 1"});
  query("UPDATE t SET score = score + 1");
  EXPECT_EQ(ranked.next(), Lines{});
}

TEST_F(Subscribe, GivesAStreamsRetainedRowsAndThenItsEventsInOrder) {
  query("INSERT INTO s VALUES (2, 'old'); CREATE STREAM passing (n INT) WITH (retention = '0')");
  Follower events = follow("s");
  Follower passing = caught_up("passing");
  query("INSERT INTO s VALUES (9, 'x'), (1, 'y'), (9, 'x'); INSERT INTO passing VALUES (5)");
  EXPECT_EQ(events.next(), Lines{"1 2 old"});
  EXPECT_EQ(events.next(), (Lines{"1 9 x", "1 1 y", "1 9 x"}));
  EXPECT_EQ(passing.next(), Lines{"1 5"});
  EXPECT_EQ(passing.epoch, events.epoch);
}

TEST_F(Subscribe, FollowsVersionsLateRowsAndTheClock) {
  query(R"(CREATE TABLE rates (k TEXT PRIMARY KEY, rate INT, ts TIMESTAMP, WATERMARK FOR ts AS ts);
           CREATE STREAM e (ts TIMESTAMP, WATERMARK FOR ts AS ts);
           CREATE VIEW recent WITH (retention = '1 minute') AS SELECT n FROM s)");
  query(
      "INSERT INTO rates VALUES ('x', 1, '1960-01-01'); INSERT INTO e VALUES ('1960-01-02'); INSERT INTO s VALUES (7)");
  Follower rates = caught_up("rates");
  Follower late = caught_up("e_late");
  Follower recent = caught_up("recent");
  query("INSERT INTO rates VALUES ('x', 2, '1960-01-02'); INSERT INTO e VALUES ('1960-01-01')");
  query("SET freshet.clock = '1970-01-01 00:02:00'");
  EXPECT_EQ(rates.next(), (Lines{"-1 x 1 1960-01-01 00:00:00", "1 x 2 1960-01-02 00:00:00"}));
  EXPECT_EQ(late.next(), Lines{"1 1960-01-01 00:00:00"});
  EXPECT_EQ(recent.next(), Lines{"-1 7"});
}

TEST_F(Subscribe, RunsDirectlyUntilItsRelationIsDropped) {
  raw().send(message('Q', terminated("SUBSCRIBE s")));
  EXPECT_EQ(raw().read_until('T'), "T");
  query("INSERT INTO s VALUES (1, 'pushed')");
  EXPECT_EQ(raw().read_until('D'), "D");
  EXPECT_TRUE(raw().body('D').ends_with("pushed"));
  query("INSERT INTO s VALUES (2, 'last')");
  query("DROP STREAM s");
  EXPECT_EQ(raw().read_until('Z'), "DE[42P01]Z");
  EXPECT_EQ(raw().query("SELECT 1"), "TDCZ");
}

TEST_F(Subscribe, AFetchLosesNoRowsToTheErrorAfterThem) {
  Follower witness = caught_up("s");
  query("DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE s");
  query("INSERT INTO s VALUES (1), (2)");
  query("DROP STREAM s");
  EXPECT_EQ(witness.ending(), "42P01");
  EXPECT_EQ(query("FETCH ALL FROM c").size(), 2u);
  EXPECT_EQ(outcome("FETCH ALL FROM c"), "42P01");
}

TEST_F(Subscribe, RunsInCopy) {
  raw().send(message('Q', terminated("COPY (SUBSCRIBE s) TO STDOUT (FORMAT csv, HEADER)")));
  EXPECT_EQ(raw().read_until('d'), "Hd");
  EXPECT_EQ(raw().body('d'), "epoch,diff,n,note\n");
  query("INSERT INTO s VALUES (1, 'a,b')");
  EXPECT_EQ(raw().read_until('d'), "d");
  EXPECT_TRUE(raw().body('d').ends_with(",1,1,\"a,b\"\n"));
}

TEST_F(Subscribe, RunsInAPortal) {
  const std::string execute = message('E', terminated("") + int32(100)) + message('H');
  raw().send(message('P', terminated("") + terminated("SUBSCRIBE t") + std::string(2, '\0')) +
             message('B', std::string(8, '\0')) + execute);
  EXPECT_EQ(raw().read_until('s'), "12DDs");
  raw().send(execute);
  query("DELETE FROM t WHERE id = 1");
  EXPECT_EQ(raw().read_until('s'), "Ds");
}

TEST_F(Subscribe, EndsAtATimeoutOrWhenItsClientLeaves) {
  EXPECT_EQ(outcome("SET statement_timeout = 50; SUBSCRIBE s"), "57014");
  raw().send(message('Q', terminated("SUBSCRIBE s")));
  raw().read_until('T');
  raw_.reset();
  EXPECT_TRUE(eventually([&] { return query("SELECT count(*) FROM pg_stat_activity") == Lines{"1"}; }));
}

TEST_F(Subscribe, ResumesUntilTheChangesAreGone) {
  const std::string epoch = caught_up("totals").epoch;
  query("INSERT INTO t VALUES (3, 'c', 30)");
  query("INSERT INTO t VALUES (4, 'd', 40)");
  std::string last;
  {
    Follower resumed = follow("totals", ", after = " + epoch);
    EXPECT_EQ(resumed.next(), Lines{});
    EXPECT_EQ(resumed.epoch, epoch);
    EXPECT_EQ(resumed.next(), Lines{"1 c 30"});
    EXPECT_EQ(resumed.next(), Lines{"1 d 40"});
    last = resumed.epoch;
    testing::query(resumed.client, "CLOSE c");
  }
  EXPECT_TRUE(eventually([&] { return query("SELECT count(*) FROM pg_stat_activity") == Lines{"1"}; }));
  query("SET freshet.clock = '1970-01-01 00:04:59'");
  EXPECT_EQ(resuming("totals", epoch), "ok");
  query("SET freshet.clock = '1970-01-01 00:10:00'");
  EXPECT_EQ(resuming("totals", epoch), "72000");
  EXPECT_EQ(resuming("totals", last), "ok");
  query("DROP VIEW totals; CREATE VIEW totals AS SELECT 1");
  EXPECT_EQ(resuming("totals", last), "72000");
}

TEST_F(Subscribe, ResumesAcrossARestartOnlyWhereThatIsExact) {
  const std::string stale = caught_up("totals").epoch;
  query("INSERT INTO t VALUES (3, 'c', 30)");
  const std::string current = caught_up("totals").epoch;
  query("INSERT INTO s VALUES (1)");
  server_.stop();
  start();
  EXPECT_EQ(resuming("totals", stale), "72000");
  Follower resumed = follow("totals", ", after = " + current);
  resumed.next();
  query("DELETE FROM t WHERE id = 3");
  EXPECT_EQ(resumed.next(), Lines{"-1 c 30"});

  server_.kill();
  start();
  EXPECT_EQ(resuming("totals", resumed.epoch), "72000");
  EXPECT_EQ(resuming("t", resumed.epoch), "ok");
  EXPECT_GT(std::stoll(caught_up("totals").epoch), std::stoll(resumed.epoch));
  server_.stop();
  start();
  EXPECT_EQ(resuming("totals", resumed.epoch), "72000");
}

TEST_F(Subscribe, EndsForOneThatFallsBehindAndForNoOther) {
  Follower stuck = follow("s");
  Follower keen = caught_up("s");
  raw().send(message('Q', terminated("SUBSCRIBE s")));
  raw().read_until('T');
  for (int i = 0; i < 10; ++i) {
    query("INSERT INTO s SELECT n, n || repeat('x', 1000000) FROM generate_series(1, 10) n");
    EXPECT_EQ(keen.next().size(), 10u);
  }
  EXPECT_EQ(stuck.ending(), "54000");
  EXPECT_TRUE(raw().read_until('Z').ends_with("DE[54000]Z"));
}

TEST_F(Subscribe, NeedsThePrivilegeAllAlong) {
  query("CREATE ROLE reader; SET ROLE reader");
  EXPECT_EQ(outcome("SUBSCRIBE totals"), "42501");
  EXPECT_EQ(outcome("COPY (SUBSCRIBE totals) TO STDOUT"), "42501");
  EXPECT_EQ(resuming("totals", "0"), "42501");
  query("RESET ROLE; GRANT SELECT ON totals TO reader");
  Follower reader(server_.port(), "totals", "", "SET ROLE reader");
  reader.next();
  raw().query("SET ROLE reader");
  raw().send(message('Q', terminated("SUBSCRIBE totals WITH (snapshot = false)")));
  raw().read_until('T');

  query("REVOKE SELECT ON totals FROM reader");
  EXPECT_EQ(raw().read_until('Z'), "E[42501]Z");
  query("INSERT INTO t VALUES (3, 'secret', 1)");
  query("DROP VIEW totals");
  EXPECT_EQ(testing::outcome(reader.client, "FETCH 1 FROM c"), "42501");
}

TEST_F(Subscribe, OutlastsARenameAndAnIndex) {
  Follower totals = caught_up("totals");
  query("ALTER VIEW totals RENAME TO sums; CREATE INDEX ON sums (total); CHECKPOINT");
  EXPECT_EQ(totals.next(), Lines{});
  query("DELETE FROM t WHERE id = 1");
  EXPECT_EQ(totals.next(), Lines{"-1 a 10"});
}

TEST_F(Subscribe, DoesNotResumeOnARelationThatHasTakenTheName) {
  query("CREATE TABLE followed (x INT); CREATE TABLE unfollowed (x INT); CREATE TABLE live (x INT)");
  const Follower keeps_changes = caught_up("followed");
  for (const std::string next : {"followed", "unfollowed"}) {
    const std::string epoch = caught_up("live").epoch;
    query("DROP TABLE live; ALTER TABLE " + next + " RENAME TO live");
    EXPECT_EQ(resuming("live", epoch), "72000") << next;
    EXPECT_EQ(resuming("live", caught_up("live").epoch), "ok") << next;
  }
}

TEST_F(Subscribe, ResumesAnUnchangedStreamAfterACrash) {
  query("INSERT INTO s VALUES (1)");
  const std::string epoch = caught_up("s").epoch;
  server_.kill();
  start();
  EXPECT_EQ(resuming("s", epoch), "ok");
}

TEST_F(Subscribe, GivesLargeBatchesOfAnAppendOnlyView) {
  query("CREATE STREAM numbers (n INT); CREATE VIEW even AS SELECT n FROM numbers WHERE n % 2 = 0");
  const auto add = [&](int first, int last) {
    query(fmt::format("INSERT INTO numbers SELECT generate_series({}, {})", first, last));
    Lines added;
    for (int n = first; n <= last; n += 2) added.push_back(fmt::format("1 {}", n));
    return added;
  };
  const auto sorted = [](Lines lines) {
    std::ranges::sort(lines);
    return lines;
  };
  Lines all = add(0, 4);
  for (const Lines& more : {add(10, 200), add(202, 206)}) all.insert(all.end(), more.begin(), more.end());
  Follower even = follow("even");
  EXPECT_EQ(even.next_sorted(), sorted(all));
  const Lines later = add(300, 500);
  EXPECT_EQ(even.next_sorted(), sorted(later));
}

TEST_F(Subscribe, ARevokeHoldsInTheMiddleOfABatch) {
  query("CREATE ROLE reader; GRANT SELECT ON t TO reader");
  query("INSERT INTO t SELECT n FROM generate_series(10, 50) n");
  Follower reader(server_.port(), "t", "", "SET ROLE reader");
  testing::query(reader.client, "FETCH 1 FROM c");
  query("REVOKE SELECT ON t FROM reader");
  EXPECT_EQ(testing::outcome(reader.client, "FETCH 1 FROM c"), "42501");
}

TEST_F(Subscribe, TreatsFailedRowsAsASelectDoes) {
  query(R"(CREATE VIEW strict WITH (on_error = 'fail') AS SELECT 100 / score AS x FROM t;
           CREATE VIEW above AS SELECT x FROM strict;
           CREATE VIEW lax AS SELECT 100 / score AS x FROM t)");
  Follower above = caught_up("above");
  query("INSERT INTO t VALUES (3, 'c', 0), (4, 'c', 1)");
  EXPECT_EQ(testing::outcome(above.client, "FETCH 1 FROM c"), "22012");
  EXPECT_EQ(outcome("SUBSCRIBE strict"), "22012");
  raw().send(message('Q', terminated("SUBSCRIBE lax")));
  raw().read_until('N');
  EXPECT_TRUE(contains(raw().body('N'), "division by zero"));
}

}  // namespace
}  // namespace freshet::testing
