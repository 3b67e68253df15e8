// What sinks, subscribers and other sessions see of CREATE OR REPLACE VIEW. The results are worked out from the manual.

#include "tests/changes/fixture.h"

namespace freshet::testing {
namespace {

class Replace : public ChangeTest {
 protected:
  void SetUp() override {
    start();
    query(R"(CREATE TABLE t (id INT PRIMARY KEY, team TEXT, score INT);
             INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20), (3, 'b', 1);
             CREATE VIEW totals AS SELECT team, sum(score) AS total FROM t GROUP BY team)");
  }

  /// The next `count` changes of a cursor, without their epochs.
  Lines fetch(const std::string& cursor, int count) {
    Lines changes;
    while (count-- > 0) {
      const std::string line = query("FETCH 1 FROM " + cursor).at(0);
      changes.push_back(line.substr(line.find(' ') + 1));
    }
    return sorted(changes);
  }
};

constexpr const char* kWider = "SELECT team, sum(score) AS total, count(*) AS n FROM t WHERE score > 1 GROUP BY team";

TEST_F(Replace, SinksAndSubscribersSeeOnlyTheDifference) {
  query("CREATE SINK k FROM totals" + webhook());
  query("DECLARE old CURSOR WITH HOLD FOR SUBSCRIBE totals");
  EXPECT_EQ(fetch("old", 2), (Lines{"1 a 10", "1 b 21"}));

  query(fmt::format("CREATE OR REPLACE VIEW totals AS {}", kWider));
  EXPECT_EQ(fetch("old", 2), (Lines{"-1 b 21", "1 b 20"}));
  query("DECLARE new CURSOR WITH HOLD FOR SUBSCRIBE totals");
  EXPECT_EQ(fetch("new", 2), (Lines{"1 a 10 1", "1 b 20 1"}));

  query("INSERT INTO t VALUES (4, 'c', 5)");
  EXPECT_EQ(fetch("old", 1), Lines{"1 c 5"});
  EXPECT_EQ(fetch("new", 1), Lines{"1 c 5 1"});
  kill_and_restart();
  query("DELETE FROM t WHERE id = 1");
  EXPECT_SOON(receiver_.changes(), {"+a 10", "+b 21", "<b 21", ">b 20", "+c 5", "-a 10"});
}

TEST_F(Replace, ASubscriberFollowsRowsThatAreStoredAnotherWay) {
  query("DECLARE old CURSOR WITH HOLD FOR SUBSCRIBE totals WITH (snapshot = false)");
  query("CREATE OR REPLACE VIEW totals AS SELECT team, score::bigint AS total FROM t");
  EXPECT_EQ(fetch("old", 3), (Lines{"-1 b 21", "1 b 1", "1 b 20"}));
  query("DECLARE new CURSOR WITH HOLD FOR SUBSCRIBE totals");
  EXPECT_EQ(fetch("new", 3), (Lines{"1 a 10", "1 b 1", "1 b 20"}));
}

TEST_F(Replace, NoAlertIsSentAgain) {
  query(R"(CREATE STREAM s (n INT); CREATE VIEW alerts AS SELECT n FROM s WHERE n > 60;
           INSERT INTO s SELECT generate_series(1, 100))");
  query("CREATE SINK k FROM alerts" + webhook());
  query("DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE alerts WITH (snapshot = false)");
  query("CREATE OR REPLACE VIEW alerts AS SELECT n, -n AS opposite FROM s WHERE n > 10");
  query("INSERT INTO s VALUES (11)");
  EXPECT_EQ(fetch("c", 1), Lines{"1 11"});
  kill_and_restart();
  query("INSERT INTO s VALUES (12)");
  EXPECT_SOON(status("delivered, lag"), {"42 0"});
  EXPECT_EQ(fold(receiver_.changes()), sorted(query("SELECT n FROM alerts")));
  EXPECT_EQ(query("SELECT count(*), sum(opposite) FROM alerts"), Lines{"42 -23"});
}

TEST_F(Replace, TheOldViewServesUntilTheSwap) {
  query("INSERT INTO t SELECT i, 'z', 0 FROM generate_series(10, 1000) i");
  const auto change = begin(fmt::format("CREATE OR REPLACE VIEW totals WITH (backfill_rate = 1) AS {}", kWider));
  query("UPDATE t SET score = 11 WHERE id = 1");
  EXPECT_EQ(sorted(query("TABLE totals")), (Lines{"a 11", "b 21", "z 0"}));
  EXPECT_EQ(query("SELECT name, kind FROM freshet.backfills"), Lines{"totals replacement"});
  EXPECT_EQ(outcome(fmt::format("CREATE OR REPLACE VIEW totals AS {}", kWider)), "55006");

  query("DROP VIEW " + query("SELECT built_as FROM freshet.backfills").at(0));
  EXPECT_EQ(change->outcome(), "57014");
  EXPECT_EQ(sorted(query("TABLE totals")), (Lines{"a 11", "b 21", "z 0"}));

  const auto again = begin(fmt::format("CREATE OR REPLACE VIEW totals WITH (backfill_rate = 1) AS {}", kWider));
  query("DROP VIEW totals");
  EXPECT_EQ(again->outcome(), "57014");
  EXPECT_EQ(query("SHOW VIEWS"), Lines{});
}

TEST_F(Replace, TakesInWhatWasDoneToTheViewMeanwhile) {
  query("INSERT INTO t SELECT i, 'z', 0 FROM generate_series(10, 1000) i; CREATE INDEX first ON totals (team)");
  const auto change = begin(fmt::format("CREATE OR REPLACE VIEW totals WITH (backfill_rate = 1000) AS {}", kWider));
  query(R"(ALTER VIEW totals RENAME TO sums; CREATE INDEX second ON sums (total); DROP INDEX first;
           CREATE VIEW above AS SELECT sum(total) FROM sums)");
  kill_and_restart();
  wait_for_backfills();
  EXPECT_EQ(query("SELECT * FROM sums WHERE total = 20"), Lines{"b 20 1"});
  EXPECT_EQ(query("TABLE above"), Lines{"30"});
  EXPECT_EQ(query("SELECT name FROM freshet.indexes WHERE relation = 'sums'"), Lines{"second"});
  EXPECT_TRUE(contains(query("SHOW CREATE VIEW sums").at(0), "VIEW sums WITH"));
}

TEST_F(Replace, ATransactionCannotReadAcrossTheSwap) {
  SqlClient reader(server_.port());
  testing::query(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE totals");
  query(fmt::format("CREATE OR REPLACE VIEW totals AS {}", kWider));
  EXPECT_EQ(testing::outcome(reader, "TABLE totals"), "40001");
}

TEST_F(Replace, OnlyTheOwnerMay) {
  query("CREATE ROLE ann LOGIN; GRANT ALL ON t, totals TO ann; GRANT CREATE ON SCHEMA public TO ann");
  SqlClient ann(server_.port(), "ann");
  const std::string sql = fmt::format("CREATE OR REPLACE VIEW totals AS {}", kWider);
  EXPECT_EQ(testing::outcome(ann, sql), "42501");
  query(sql);
  EXPECT_EQ(testing::query(ann, "SELECT n FROM totals WHERE team = 'a'"), Lines{"1"});
  query("ALTER VIEW totals OWNER TO ann");
  EXPECT_EQ(testing::outcome(ann, sql), "ok");
}

}  // namespace
}  // namespace freshet::testing
