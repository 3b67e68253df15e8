// ADD COLUMN under work that is in flight. The results are worked out from the manual.

#include <fmt/format.h>

#include <atomic>
#include <future>

#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

class AddColumn : public HttpTest {
 protected:
  void SetUp() override {
    start();
    other_.emplace(server_.port());
    query(R"(CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2); CREATE STREAM s (id INT); INSERT INTO s VALUES (1);
             CREATE TABLE v (id INT PRIMARY KEY, ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH (retention = '0');
             INSERT INTO v VALUES (1, '2020-01-01'), (2, '2020-01-01'); DELETE FROM v WHERE id = 2)");
  }

  Lines other(const std::string& sql) { return testing::query(*other_, sql); }

  void add_to_all(std::string_view column) {
    other(fmt::format("ALTER TABLE t ADD {0}; ALTER STREAM s ADD {0}; ALTER TABLE v ADD {0}", column));
  }

  void crash() {
    client_.reset();
    server_.kill();
    start();
  }

  /// The next rows of a cursor on a subscription, without their epochs.
  Lines fetch(const std::string& cursor, size_t count) {
    Lines rows;
    while (rows.size() < count) {
      const std::string row = query("FETCH 1 FROM " + cursor).at(0);
      epoch_ = row.substr(0, row.find(' '));
      rows.push_back(row.substr(epoch_.size() + 1));
    }
    return rows;
  }

  std::optional<SqlClient> other_;
  std::string epoch_;  // Of the last row that was fetched.
};

TEST_F(AddColumn, AnOpenTransactionCommitsItsEarlierWrites) {
  query("BEGIN; UPDATE t SET id = 3 WHERE id = 2; INSERT INTO s VALUES (2); INSERT INTO v VALUES (3, '2020-01-02')");
  add_to_all("n INT DEFAULT 7");
  query("COMMIT");
  crash();
  EXPECT_EQ(query("SELECT * FROM t ORDER BY id"), (Lines{"1 7", "3 7"}));
  EXPECT_EQ(query("SELECT * FROM s"), (Lines{"1 7", "2 7"}));
  EXPECT_EQ(query("SELECT id, n FROM v ORDER BY id"), (Lines{"1 7", "3 7"}));
}

TEST_F(AddColumn, ATransactionGoesOnInTheNewShape) {
  for (const char* isolation : {"READ COMMITTED", "REPEATABLE READ"}) {
    const std::string n = std::string("n_") + isolation[2];
    query(fmt::format("BEGIN ISOLATION LEVEL {}", isolation));
    query("INSERT INTO t VALUES (3); INSERT INTO s VALUES (3); INSERT INTO v VALUES (3, '2020-01-02'); SELECT FROM v");
    query("SAVEPOINT narrow; DELETE FROM t");
    add_to_all(n + " INT DEFAULT 7");
    EXPECT_EQ(query("SELECT * FROM t"), Lines{});
    query("ROLLBACK TO narrow");
    query(
        fmt::format("UPDATE t SET {0} = 8 WHERE id = 1; INSERT INTO s (id, {0}) VALUES (4, 8);"
                    "UPDATE v SET {0} = 8 WHERE id = 1; INSERT INTO v VALUES (2, '2019-01-01')",
                    n));
    for (const char* end : {"SELECT", "COMMIT"}) {
      query(end);
      EXPECT_EQ(query(fmt::format("SELECT DISTINCT id, {} FROM t ORDER BY id", n)), (Lines{"1 8", "2 7", "3 7"}));
      EXPECT_EQ(query(fmt::format("SELECT id, {0} FROM s WHERE id = 1 OR {0} = 8", n)), (Lines{"1 7", "4 8"}));
      EXPECT_EQ(query(fmt::format("SELECT id, {} FROM v ORDER BY id", n)), (Lines{"1 8", "3 7"}));
    }
  }
}

TEST_F(AddColumn, AnEarlierDeleteConflictsWithAnUpdateOfTheNewColumn) {
  query("BEGIN; DELETE FROM t WHERE id = 1");
  other("ALTER TABLE t ADD n INT; UPDATE t SET n = 1");
  EXPECT_EQ(outcome("COMMIT"), "40001");
}

TEST_F(AddColumn, NoRowInFlightBreaksNotNull) {
  query("CREATE TABLE a (id INT); CREATE STREAM b (id INT)");
  for (const char* name : {"a", "b"}) {
    query(fmt::format("BEGIN; INSERT INTO {} VALUES (1)", name));
    other(fmt::format("ALTER TABLE {} ADD note TEXT NOT NULL", name));
    EXPECT_EQ(outcome("COMMIT"), "23502");
    EXPECT_EQ(query(fmt::format("SELECT * FROM {}", name)), Lines{});
  }
  query("BEGIN; INSERT INTO b VALUES (1, 'x')");
  other("ALTER STREAM b ADD more TEXT NOT NULL");
  EXPECT_EQ(outcome("SELECT length(more) FROM b"), "40001");
}

TEST_F(AddColumn, ACopyAndAPostThatAreUnderWayLoseNothing) {
  RawClient copy(server_.port());
  copy.log_in();
  copy.send(message('Q', terminated("COPY t FROM STDIN")));
  copy.read_until('G');
  copy.send(message('d', "3\n"));
  RawHttp poster(port());
  const std::string request = http_post("/v1/streams/s", "{\"id\": 2}\n{\"id\": 3}\n");
  poster.send(request.substr(0, request.size() - 5));
  ASSERT_TRUE(come_to_run(2, "COPY"));

  add_to_all("n INT DEFAULT 7");
  copy.send(message('d', "4\n") + message('c'));
  EXPECT_EQ(copy.read_until('Z'), "CZ");
  EXPECT_EQ(poster.ask(request.substr(request.size() - 5)).outcome(), "200");
  EXPECT_EQ(post("/v1/streams/s", R"({"id": 4, "n": 8})").outcome(), "200");
  EXPECT_EQ(query("SELECT * FROM t ORDER BY id"), (Lines{"1 7", "2 7", "3 7", "4 7"}));
  EXPECT_EQ(query("SELECT * FROM s"), (Lines{"1 7", "2 7", "3 7", "4 8"}));
}

TEST_F(AddColumn, SubscribersKeepTheirColumnsAndMayResumeWithTheNewOnes) {
  query("DECLARE ct CURSOR WITH HOLD FOR SUBSCRIBE t; DECLARE cs CURSOR WITH HOLD FOR SUBSCRIBE s");
  EXPECT_EQ(fetch("ct", 2), (Lines{"1 1", "1 2"}));
  const std::string before = epoch_;
  other("INSERT INTO t VALUES (3)");
  add_to_all("n INT DEFAULT 7");
  other("DELETE FROM t WHERE id = 1");
  other("INSERT INTO s SELECT 2, i FROM generate_series(1, 300000) i");
  EXPECT_EQ(fetch("ct", 2), (Lines{"1 3", "-1 1"}));
  EXPECT_EQ(fetch("cs", 2), (Lines{"1 1", "1 2"}));

  query(fmt::format("DECLARE resumed CURSOR WITH HOLD FOR SUBSCRIBE t WITH (after = {})", before));
  EXPECT_EQ(fetch("resumed", 2), (Lines{"1 3 7", "-1 1 7"}));
}

TEST_F(AddColumn, WritersCheckpointsAndCrashesBesideIt) {
  query("CREATE VIEW sums AS SELECT (SELECT sum(id) FROM t) AS t, (SELECT sum(id) FROM s) AS s");
  std::atomic<int> written = 0;
  int columns = 0;
  for (int round = 0; round < 3; ++round) {
    std::atomic<bool> done = false;
    const auto write = [&] {
      for (SqlClient writer(server_.port()); !done; ++written) {
        testing::query(writer, "BEGIN; INSERT INTO t VALUES (1); INSERT INTO s VALUES (1)");
        testing::query(writer, "INSERT INTO t VALUES (1); INSERT INTO s VALUES (1); COMMIT");
      }
    };
    std::array writers{std::async(std::launch::async, write), std::async(std::launch::async, write)};
    for (int i = 0; i < 4; ++i, ++columns) {
      const int seen = written;
      EXPECT_TRUE(eventually([&] { return written > seen; }));
      EXPECT_EQ(
          outcome(fmt::format("ALTER TABLE t ADD c{0} INT DEFAULT {0}; ALTER STREAM s ADD c{0} TEXT DEFAULT {0}{1}",
                              columns, i == round ? "; CHECKPOINT" : "")),
          "ok");
    }
    done = true;
    for (auto& writer : writers) writer.get();
    crash();

    EXPECT_EQ(query("SELECT * FROM sums"), Lines{fmt::format("{} {}", 3 + 2 * written, 1 + 2 * written)});
    for (int column = 0; column < columns; ++column) {
      EXPECT_EQ(
          query(fmt::format("SELECT c{0}::int, count(*) FROM (SELECT c{0}::text FROM t UNION ALL SELECT c{0} FROM s) "
                            "AS rows GROUP BY 1",
                            column)),
          Lines{fmt::format("{} {}", column, 3 + 4 * written)});
    }
  }
}

}  // namespace
}  // namespace freshet::testing
