// Money moves between two tables of PostgreSQL's, which Freshet follows and sums up, and writes back. Both are killed.

#include <fmt/format.h>

#include "tests/support/throwaway_postgres.h"

namespace freshet::testing {
namespace {

constexpr int kAccounts = 3000;
constexpr int kTotal = 2 * kAccounts * 100;

class PostgresCrash : public PostgresTest {
 protected:
  /// Until the result is destroyed.
  std::jthread keep_transferring() {
    return std::jthread([client = postgres_.connect(), random = random_.fork()](const std::stop_token& stop) mutable {
      while (!stop.stop_requested()) {
        client.execute(fmt::format(R"(UPDATE checking SET balance = balance - {0} WHERE id = {1};
                                      INSERT INTO transfers (amount) VALUES ({0});
                                      UPDATE savings SET balance = balance + {0} WHERE id = {2}; SELECT pg_sleep(0.002))",
                                   random.between(1, 50), random.between(1, kAccounts), random.between(1, kAccounts)));
      }
    });
  }

  /// Writes events and looks at the books, until they have moved a few times.
  void work() {
    std::set<std::string> seen;
    const size_t wanted = random_.between(2, 12);
    ASSERT_TRUE(eventually([&] {
      query(fmt::format("INSERT INTO events SELECT n FROM generate_series({}, {}) n", events_ + 1, events_ + 20));
      events_ += 20;
      const Lines books = query("SELECT checking + savings, savings - moved, moved FROM books WHERE moved IS NOT NULL");
      for (const std::string& line : books) {
        EXPECT_TRUE(line.starts_with(fmt::format("{} {} ", kTotal, kTotal / 2)) || line.starts_with("NULL")) << line;
        if (!line.starts_with("NULL")) seen.insert(line);
      }
      return seen.size() >= wanted;
    })) << server_.log();
  }

  Random random_{static_cast<uint64_t>(setting("FRESHET_TEST_SEED", 1))};
  int events_ = 0;
};

TEST_F(PostgresCrash, NothingIsLostDoubledOrHalfDone) {
  remote(fmt::format(R"(
    CREATE TABLE checking (id INT PRIMARY KEY, balance INT); CREATE TABLE savings (id INT PRIMARY KEY, balance INT);
    CREATE TABLE transfers (id SERIAL PRIMARY KEY, amount INT);
    INSERT INTO checking SELECT n, 100 FROM generate_series(1, {}) n; INSERT INTO savings TABLE checking;
    CREATE TABLE events (n INT); CREATE TABLE amounts (amount INT); CREATE TABLE spread (balance INT PRIMARY KEY, n BIGINT))",
                     kAccounts));
  std::jthread writer = keep_transferring();
  query("CREATE TABLE checking (id INT PRIMARY KEY, balance INT)" + from("checking"));
  ASSERT_TRUE(shows("SELECT state FROM freshet.sources", "running"));
  query("CREATE TABLE savings (id INT PRIMARY KEY, balance INT)" + from("savings"));
  query("CREATE TABLE transfers (id INT PRIMARY KEY, amount INT)" + from("transfers"));
  const std::string spread = "SELECT balance, count(*) AS n FROM savings GROUP BY balance";
  query("CREATE STREAM events (n INT); CREATE VIEW amounts AS SELECT amount FROM transfers; CREATE VIEW spread AS " +
        spread);
  query(R"(CREATE VIEW books AS SELECT (SELECT sum(balance) FROM checking) AS checking,
             (SELECT sum(balance) FROM savings) AS savings, (SELECT sum(amount) FROM transfers) AS moved)");
  for (const std::string name : {"events", "amounts", "spread"})
    query(fmt::format("CREATE SINK {0}_out FROM {0}", name) + into(name));

  for (int round = 0; round < setting("FRESHET_TEST_ROUNDS", 10) && !HasFailure(); ++round) {
    work();
    if (round % 5 == 1) query("ALTER TABLE savings RESET TO 'snapshot'");
    if (round % 5 == 2) {
      writer.request_stop();
      round % 10 == 2 ? postgres_.crash() : postgres_.stop();
      writer.join();
      start_postgres();
      writer = keep_transferring();
    } else if (round % 5 == 3) {
      postgres_.relay().cut();
    } else {
      server_.kill();
      start();
    }
  }
  work();
  writer = {};

  for (const std::string table : {"checking", "savings", "transfers"})
    EXPECT_TRUE(agree("SELECT * FROM " + table)) << table;
  EXPECT_TRUE(agree(fmt::format("SELECT generate_series(1, {})", events_), "SELECT * FROM events"));
  EXPECT_TRUE(shows("SELECT sum(lag) = 0 FROM freshet.sinks", "t"));
  EXPECT_EQ(remote("SELECT * FROM spread ORDER BY 1"), remote(spread + " ORDER BY 1"));
  EXPECT_EQ(remote("SELECT * FROM amounts ORDER BY 1"), remote("SELECT amount FROM transfers ORDER BY 1"));
}

}  // namespace
}  // namespace freshet::testing
