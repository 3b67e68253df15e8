// What is no longer needed leaves the disk, on a server that gets no further writes.

#include <fmt/format.h>

#include "tests/support/ledger.h"

namespace freshet::testing {
namespace {

constexpr uint64_t kMegabyte = uint64_t{1} << 20;

class DiskUse : public ServerTest {
 protected:
  void SetUp() override { start({"--checkpoint-interval", "0.05"}); }

  /// About 1 KB a row. Up to 1,000 rows go through the log, and more are staged in a file.
  void insert(const std::string& relation, int rows, const std::string& time = "2024-01-01") {
    query(fmt::format("INSERT INTO {} SELECT i + {}, repeat(md5(i::text), 30), '{}' FROM generate_series(1, {}) i",
                      relation, std::exchange(next_id_, next_id_ + rows), time, rows));
  }

  void create(const std::string& name, const std::string& options = "retention = '1 day'") {
    query(fmt::format("CREATE STREAM {} (id INT, note TEXT, ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ({})", name,
                      options));
  }

  uint64_t used(const char* folder) const { return bytes_in(server_.data() / folder); }

  void expect_to_shrink(const char* folder, uint64_t bytes) {
    EXPECT_TRUE(eventually([&] { return used(folder) <= bytes; })) << used(folder) << " bytes in " << folder;
  }

  int next_id_ = 0;
};

TEST_F(DiskUse, TheLogIsTrimmed) {
  create("s", "retention = '0'");
  for (int i = 0; i < 40; ++i) insert("s", 900);
  insert("s", 5000);
  expect_to_shrink("log", 17 * kMegabyte);
  expect_to_shrink("rows", 0);
}

TEST_F(DiskUse, ExpiredRowsGoWithTheirLateOnes) {
  create("s", "retention = '2 seconds'");
  for (const char* time : {"2024-01-02", "2024-01-01"}) {
    insert("s", 900, time);
    insert("s", 3000, time);
  }
  EXPECT_EQ(query("SELECT rows_late FROM freshet.streams WHERE name = 's'"), Lines{"3900"});
  expect_to_shrink("rows", 0);
}

TEST_F(DiskUse, AStreamOfSmallWritesStaysNearItsRetention) {
  create("s", "retention_bytes = '1MB'");
  for (int i = 0; i < 40; ++i) {
    insert("s", 300);
    if (i % 4 == 0) query("CHECKPOINT");
  }
  expect_to_shrink("rows", 4 * kMegabyte);
}

TEST_F(DiskUse, ADroppedStreamGoesThoughASessionHasReadIt) {
  create("s");
  insert("s", 900);
  insert("s", 3000);
  SqlClient idle(server_.port());
  EXPECT_EQ(testing::query(idle, "SELECT count(note) FROM s"), Lines{"3900"});
  query("CHECKPOINT; DROP STREAM s");
  expect_to_shrink("rows", 0);
}

TEST_F(DiskUse, StagedFilesGoOnceTheyAreOfNoUse) {
  create("s");
  query("BEGIN");
  insert("s", 3000);
  EXPECT_GT(used("rows"), kMegabyte);
  query("ROLLBACK");
  expect_to_shrink("rows", 0);

  EXPECT_EQ(outcome("INSERT INTO s SELECT 1 / (9000 - i), repeat('x', 1000), '2024-01-01' "
                    "FROM generate_series(1, 9000) i"),
            "22012");
  expect_to_shrink("rows", 0);

  query("CREATE TABLE t (id INT PRIMARY KEY, note TEXT, ts TIMESTAMP)");
  insert("t", 3000);
  expect_to_shrink("rows", 0);

  query("BEGIN");
  insert("s", 3000);
  server_.kill();
  SetUp();
  EXPECT_EQ(used("rows"), 0U);
}

TEST_F(DiskUse, AnOutboxIsFreedAsItIsDelivered) {
  const TempFolder target;
  create("s", "retention = '0'");
  query(
      fmt::format("CREATE SINK k FROM s WITH (connector = 'file', path = '{}', roll_interval = '1 second');"
                  "ALTER SINK k PAUSE",
                  target.path().string()));
  for (const int rows : {900, 900, 900, 3000}) insert("s", rows);
  EXPECT_GT(used("rows"), 5 * kMegabyte);
  query("ALTER SINK k RESUME");
  expect_to_shrink("rows", kMegabyte);
}

TEST_F(DiskUse, DroppedAndDeletedStateGoes) {
  create("s", "retention = '0'");
  query(
      "CREATE VIEW groups AS SELECT note, id, count(*) FROM s GROUP BY note, id;"
      "CREATE TABLE t (id INT PRIMARY KEY, note TEXT, ts TIMESTAMP)");
  insert("s", 20'000);
  insert("t", 20'000);
  query("CHECKPOINT");
  EXPECT_GT(used("checkpoints"), 50 * kMegabyte);
  query("DROP VIEW groups; DELETE FROM t");
  expect_to_shrink("checkpoints", 8 * kMegabyte);
}

TEST_F(DiskUse, DeadLettersExpire) {
  server_.stop();
  fs::remove_all(server_.data());
  start({"--clock", "manual=2024-01-01"});
  create("s");
  query("COPY s FROM STDIN (ON_ERROR ignore)", "not a number\tx\t2024-01-01\n");
  query("CHECKPOINT");
  EXPECT_GT(used("rows"), 0U);
  query("SET freshet.clock = '2024-01-09'; CHECKPOINT");
  expect_to_shrink("rows", 0);
}

}  // namespace
}  // namespace freshet::testing
