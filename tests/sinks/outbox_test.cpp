// What holds for every sink, seen through a webhook.

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/sink_targets.h"

namespace freshet::testing {
namespace {

class Outbox : public SinkTest {
 protected:
  void SetUp() override {
    start();
    query("CREATE STREAM s (id INT, name TEXT); CREATE TABLE t (id INT PRIMARY KEY, v INT)");
  }

  Lines rows_of(const std::string& relation) { return sorted(query("SELECT * FROM " + relation)); }
};

TEST_F(Outbox, AStreamKeepsItsOrderOfArrival) {
  const auto insert = [&](int first) {
    query(fmt::format("INSERT INTO s SELECT -i, 'a' FROM generate_series({}, {}) AS i", first, first + 19'999));
  };
  insert(0);
  query("CREATE SINK k FROM s" + webhook(", batch_size = 7000"));
  insert(20'000);
  EXPECT_SOON(status("delivered"), {"40000"});
  Lines expected;
  for (int i = 0; i < 40'000; ++i) expected.push_back(fmt::format("+{} a", -i));
  EXPECT_TRUE(receiver_.changes() == expected);
}

TEST_F(Outbox, BatchesWhoseArrivalsInterleaveKeepTheirOrder) {
  query("CREATE VIEW both_halves AS SELECT * FROM s WHERE id % 2 = 0 UNION ALL SELECT * FROM s WHERE id % 2 = 1");
  query("CREATE SINK k FROM both_halves" + webhook(", batch_size = 7000"));
  query("INSERT INTO s SELECT i, 'a' FROM generate_series(0, 4999) AS i");
  EXPECT_SOON(status("delivered"), {"5000"});
  Lines expected;
  for (int i = 0; i < 5000; ++i) expected.push_back(fmt::format("+{} a", i));
  EXPECT_TRUE(receiver_.changes() == expected);
}

TEST_F(Outbox, WithoutASnapshotOnlyLaterChangesGo) {
  query("INSERT INTO t VALUES (1, 1), (2, 2)");
  query("CREATE SINK k FROM t" + webhook(", snapshot = false"));
  query("UPDATE t SET v = 3 WHERE id = 2");
  EXPECT_SOON(receiver_.changes(), {"<2 2", ">2 3"});
  kill_and_restart();
  query("DELETE FROM t WHERE id = 1");
  EXPECT_SOON(receiver_.changes(), {"<2 2", ">2 3", "-1 1"});
}

TEST_F(Outbox, OnlyAKeyThatWasThereIsDeleted) {
  query("CREATE VIEW big AS SELECT v, count(*) FROM t GROUP BY v HAVING count(*) > 1");
  query("CREATE SINK k FROM big" + webhook());
  query("INSERT INTO t VALUES (1, 5), (2, 6)");
  query("DELETE FROM t WHERE id = 2");
  query("INSERT INTO t VALUES (3, 5)");
  query("INSERT INTO t VALUES (4, 5)");
  query("DELETE FROM t WHERE id > 1");
  EXPECT_SOON(receiver_.changes(), {"+5 2", "<5 2", ">5 3", "-5 3"});
}

TEST_F(Outbox, ShiftingEveryKeyLosesNoRow) {
  query("INSERT INTO t SELECT i, i FROM generate_series(1, 10000) AS i");
  query("CREATE SINK k FROM t" + webhook(", snapshot = false, batch_size = 5000"));
  query("UPDATE t SET id = id + 1");
  Lines expected = {"-1 1", "+10001 10000"};
  for (int id = 2; id <= 10'000; ++id) {
    expected.insert(expected.end(), {fmt::format("<{} {}", id, id), fmt::format(">{} {}", id, id - 1)});
  }
  EXPECT_SOON(sorted(receiver_.changes()), sorted(expected));
}

TEST_F(Outbox, ARequestIsTheSameAfterSigkillOnOtherWorkers) {
  query("CREATE VIEW mixed AS SELECT t.id, s.name FROM s JOIN t ON s.id = t.v");
  query("INSERT INTO t SELECT i, i FROM generate_series(1, 5000) AS i");
  query("CREATE SINK k FROM mixed" + webhook(", batch_size = 3000"));
  receiver_.answer({.status = WebhookReceiver::Response::kHangUp});
  query("INSERT INTO s SELECT i, 'a' FROM generate_series(1, 5000) AS i");
  ASSERT_TRUE(eventually([&] { return !receiver_.requests().empty(); }));
  query("INSERT INTO s VALUES (1, 'b')");

  server_.kill();
  const size_t before = receiver_.requests().size();
  receiver_.answer({});
  server_.flags = {"--workers", "3"};
  server_.start();
  client_.emplace(server_.port());
  EXPECT_SOON(fold(receiver_.changes()), rows_of("mixed"));
  const auto requests = receiver_.requests();
  EXPECT_EQ(requests.at(before).headers.at("idempotency-key"), requests[0].headers.at("idempotency-key"));
}

TEST_F(Outbox, ACleanRestartRepeatsNothing) {
  query("CREATE SINK k FROM s" + webhook());
  query("INSERT INTO s VALUES (1, 'a')");
  EXPECT_SOON(status("delivered"), {"1"});
  server_.stop();
  start();
  query("INSERT INTO s VALUES (2, 'b')");
  EXPECT_SOON(receiver_.changes(), {"+1 a", "+2 b"});
  EXPECT_EQ(receiver_.requests().size(), 2);
}

TEST_F(Outbox, ADeadSinkStallsNothingAndSurvivesRestarts) {
  query("CREATE VIEW total AS SELECT count(*) FROM s");
  query("CREATE SINK k FROM s" + webhook(", batch_size = 10000"));
  query("CREATE SINK other FROM s" + file());
  receiver_.answer({.status = 500});
  for (int round = 1; round <= 3; ++round) {
    query("INSERT INTO s SELECT i, md5(i::text) FROM generate_series(1, 10000) AS i");
    const std::string rows = std::to_string(round * 10'000);
    EXPECT_EQ(query("SELECT * FROM total"), Lines{rows});
    EXPECT_SOON(query("SELECT delivered FROM freshet.sinks WHERE name = 'other'"), {rows});
    EXPECT_SOON(status("state, lag, spooled_bytes > 0"), {"retrying " + rows + " t"});
    round == 2 ? server_.stop() : server_.kill();
    if (round == 3) receiver_.answer({});
    start();
  }
  EXPECT_SOON(status("state, lag, lost"), {"running 0 0"});
  EXPECT_TRUE(fold(receiver_.changes()) == rows_of("s"));
}

TEST_F(Outbox, APauseLastsThroughARestart) {
  query("CREATE SINK k FROM t" + webhook());
  query("ALTER SINK k PAUSE");
  query("INSERT INTO t VALUES (1, 1)");
  kill_and_restart();
  query("UPDATE t SET v = 2");
  EXPECT_SOON(status("state, delivered"), {"paused 0"});
  EXPECT_EQ(receiver_.requests().size(), 0);
  query("ALTER SINK k RESUME");
  EXPECT_SOON(receiver_.changes(), {"+1 1", "<1 1", ">1 2"});
}

TEST_F(Outbox, WhenFullChangesWaitAsNetChanges) {
  query("INSERT INTO t SELECT i, 0 FROM generate_series(1, 500) AS i");
  query("CREATE SINK k FROM t" + webhook(", spool_bytes = '1kB', batch_size = 1000"));
  EXPECT_SOON(status("delivered"), {"500"});
  receiver_.answer({.status = 500});
  for (int round = 0; round < 20; ++round) query("UPDATE t SET v = v + 1");
  query("DELETE FROM t WHERE id > 400");
  EXPECT_SOON(status("state, lost"), {"full 0"});
  server_.kill();
  receiver_.answer({});
  start();
  EXPECT_SOON(fold(receiver_.changes()), rows_of("t"));
  EXPECT_LE(receiver_.changes().size(), 500 + 3 * 1000);
  EXPECT_SOON(status("state, lag, lost"), {"running 0 0"});
}

TEST_F(Outbox, WhenFullAnAppendOnlySinkFailsLoudlyUntilResumed) {
  query("CREATE SINK k FROM s" + webhook(", spool_bytes = '1kB', batch_size = 1000"));
  receiver_.answer({.status = 500});
  query("INSERT INTO s SELECT i, md5(i::text) FROM generate_series(1, 500) AS i");
  query("INSERT INTO s VALUES (501, 'lost'), (502, 'lost')");
  EXPECT_SOON(status("state, lost, last_error LIKE '%spool_bytes%'"), {"failed 2 t"});
  server_.kill();
  receiver_.answer({});
  start();
  EXPECT_SOON(status("state, lag"), {"failed 0"});
  query("INSERT INTO s VALUES (503, 'lost')");
  EXPECT_SOON(status("state, lost"), {"failed 3"});

  query("ALTER SINK k RESUME");
  query("INSERT INTO s VALUES (504, 'kept')");
  EXPECT_SOON(fold(receiver_.changes()), rows_of("s WHERE name <> 'lost'"));
  EXPECT_SOON(status("state, lost"), {"running 3"});
}

TEST_F(Outbox, AFailingViewHoldsItsSink) {
  query("CREATE VIEW shares WITH (on_error = 'fail') AS SELECT id, 100 / v AS share FROM t");
  query("CREATE SINK k FROM shares" + webhook());
  query("INSERT INTO t VALUES (1, 10)");
  EXPECT_SOON(receiver_.changes(), {"+1 10"});
  query("INSERT INTO t VALUES (2, 0), (3, 50)");
  query("UPDATE t SET v = 20 WHERE id = 1");
  EXPECT_SOON(status("state"), {"held"});
  kill_and_restart();
  EXPECT_SOON(status("state"), {"held"});
  EXPECT_EQ(receiver_.changes(), Lines{"+1 10"});
  query("UPDATE t SET v = 100 WHERE id = 2");
  EXPECT_SOON(fold(receiver_.changes()), {"1 5", "2 1", "3 2"});
}

TEST_F(Outbox, DropEndsASinkAndItsNameStartsAfresh) {
  receiver_.answer({.status = 500});
  query("INSERT INTO t VALUES (1, 1)");
  query("CREATE SINK k FROM t" + webhook());
  EXPECT_SOON(status("state"), {"retrying"});
  EXPECT_EQ(outcome("DROP TABLE t"), "2BP01");
  query("DROP SINK k");
  receiver_.answer({});
  kill_and_restart();
  EXPECT_EQ(status("state"), Lines{});

  query("UPDATE t SET v = 2");
  query("CREATE SINK k FROM t" + webhook());
  EXPECT_SOON(receiver_.changes(), {"+1 2"});
}

}  // namespace
}  // namespace freshet::testing
