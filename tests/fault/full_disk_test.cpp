// A full disk refuses new data, keeps reads going and loses nothing. Writes resume without a restart.

#include <thread>

#include "tests/fault/faulty_disk.h"
#include "tests/http/fixture.h"

namespace freshet::testing {
namespace {

using namespace std::chrono_literals;

class FullDisk : public FaultyDisk {
 protected:
  void expect_to_resume() {
    EXPECT_TRUE(eventually([&] { return write() == "ok"; }));
    check();
  }

  /// With no reserve there is no ballast either, so a write that has been accepted meets ENOSPC.
  void restart_without_reserve() {
    flags_[1] = "0";
    server_.stop();
    fs::remove(server_.data() / "BALLAST");
    start(flags_);
  }
};

TEST_F(FullDisk, RefusesNewDataUntilThereIsRoom) {
  ASSERT_EQ(write(), "ok");
  faults_.leave_free(3 * kMegabyte);
  EXPECT_EQ(write(), "53100");
  EXPECT_EQ(write(Ledger::kLarge), "53100");
  for (const char* sql : {"UPDATE batches SET size = 0", "CREATE VIEW copied AS SELECT * FROM entries",
                          "CREATE INDEX ON batches (size)", "CREATE TABLE t AS SELECT 1 AS a"}) {
    EXPECT_EQ(outcome(sql), "53100") << sql;
  }
  const std::string report = client_->execute("INSERT INTO batches VALUES (-1, 0)").error.value().report;
  EXPECT_TRUE(contains(report, server_.data().string()));
  EXPECT_TRUE(contains(report, "the reserve is 4.0 MB"));
  EXPECT_EQ(RawHttp(http_port_of(server_)).ask(http_post("/v1/streams/entries", R"({"batch": -1, "seq": 0})")).status,
            503);
  EXPECT_EQ(outcome("CREATE ROLE on_call; CHECKPOINT"), "ok");
  check();

  faults_.lift_limit();
  EXPECT_EQ(write(), "ok");
  crash(/*cut_power=*/true);
  check();
}

TEST_F(FullDisk, ADropMakesRoomWithNoByteFree) {
  query(
      "CREATE STREAM bulk (note TEXT); INSERT INTO bulk SELECT repeat(md5(i::text), 30) FROM generate_series(1, 9000) "
      "i");
  query("CHECKPOINT");
  faults_.leave_free(0);
  EXPECT_EQ(write(), "53100");
  EXPECT_EQ(outcome("DROP STREAM bulk"), "ok");
  expect_to_resume();
  EXPECT_GT(faults_.injected(), 0U);
}

TEST_F(FullDisk, ADroppedViewMakesRoom) {
  query(
      "CREATE STREAM bulk (id INT, note TEXT) WITH (retention = '0');"
      "CREATE VIEW dropped AS SELECT note, count(*) FROM bulk GROUP BY note;"
      "CREATE VIEW kept AS SELECT id, max(left(note, 200)) FROM bulk GROUP BY id");
  query("INSERT INTO bulk SELECT i, repeat(md5(i::text), 30) FROM generate_series(1, 20000) i");
  query("CHECKPOINT");
  faults_.leave_free(0);
  EXPECT_EQ(outcome("DROP VIEW dropped"), "ok");
  expect_to_resume();
  EXPECT_EQ(outcome("CHECKPOINT"), "ok");
  EXPECT_EQ(query("SELECT count(*) FROM kept"), Lines{"20000"});
}

TEST_F(FullDisk, AShorterRetentionMakesRoom) {
  query(
      "CREATE STREAM bulk (note TEXT); INSERT INTO bulk SELECT repeat(md5(i::text), 30) FROM generate_series(1, 9000) "
      "i");
  faults_.leave_free(0);
  EXPECT_EQ(outcome("ALTER STREAM bulk SET (retention_bytes = '1kB')"), "ok");
  expect_to_resume();
}

TEST_F(FullDisk, AServerStartsAndServesReads) {
  ASSERT_EQ(write(), "ok");
  query("CHECKPOINT");
  // Small enough to be in the log, so that a replay has to write them to a row file again.
  for (int i = 0; i < 4; ++i) ASSERT_EQ(write(10'000), "ok");
  for (const bool cleanly : {false, false, true}) {
    faults_.leave_free(0);
    cleanly ? server_.stop() : server_.kill();
    faults_.leave_free(0);
    start(flags_);
    check();
    EXPECT_EQ(write(), "53100");
  }
  faults_.lift_limit();
  expect_to_resume();
  query("CHECKPOINT");
  crash(/*cut_power=*/true);
  check();
}

TEST_F(FullDisk, SpilledStateIsStillRead) {
  flags_.insert(flags_.end(), {"--memory", "64KB"});
  crash(/*cut_power=*/false);
  ASSERT_EQ(write(10'000), "ok");
  query("CHECKPOINT");
  ASSERT_EQ(write(10'000), "ok");
  faults_.leave_free(0);
  check();
  crash(/*cut_power=*/false);
  check();
  faults_.lift_limit();
  expect_to_resume();
}

TEST_F(FullDisk, ACommitThatFindsNoRoomIsWrittenLater) {
  restart_without_reserve();
  faults_.leave_free(1000);
  EXPECT_EQ(write(10'000), "58030");
  EXPECT_EQ(write(), "53100");
  EXPECT_EQ(outcome("DROP VIEW joined"), "53100");
  EXPECT_EQ(outcome("CHECKPOINT"), "53100");
  check();

  faults_.lift_limit();
  expect_to_resume();
  crash(/*cut_power=*/true);
  check();
  EXPECT_EQ(query("SELECT count(*) FROM entries WHERE batch = 0"), Lines{"10000"});
}

TEST_F(FullDisk, ACheckpointThatFindsNoRoomEndsLater) {
  restart_without_reserve();
  ASSERT_EQ(write(Ledger::kLarge), "ok");
  faults_.leave_free(1000);
  EXPECT_EQ(outcome("CHECKPOINT"), "53100");
  check();

  faults_.lift_limit();
  expect_to_resume();
  query("CHECKPOINT");
  crash(/*cut_power=*/true);
  check();
}

TEST_F(FullDisk, ACompactionThatFindsNoRoomStopsNothing) {
  query(
      "CREATE STREAM bulk (note TEXT) WITH (retention = '0');"
      "CREATE VIEW notes AS SELECT count(*) FROM (SELECT note, count(*) FROM bulk GROUP BY note) AS groups");
  // Room for each checkpoint, but not for merging several.
  int rows = 0;
  for (int round = 0; round < 10; ++round, rows += 3000) {
    faults_.leave_free(8 * kMegabyte);
    const std::string insert = "INSERT INTO bulk SELECT repeat(md5((i + " + std::to_string(rows) +
                               ")::text), 30) FROM generate_series(1, 3000) i";
    ASSERT_TRUE(eventually([&] { return outcome(insert) == "ok"; }));
    ASSERT_TRUE(eventually([&] { return outcome("CHECKPOINT") == "ok"; }));
  }
  EXPECT_GT(faults_.injected(), 0U);
  faults_.lift_limit();
  expect_to_resume();
  crash(/*cut_power=*/true);
  EXPECT_EQ(query("SELECT * FROM notes"), Lines{std::to_string(rows)});
}

TEST_F(FullDisk, AServerStopsWhileWritesWait) {
  restart_without_reserve();
  ASSERT_EQ(write(Ledger::kLarge), "ok");
  faults_.leave_free(1000);
  EXPECT_EQ(outcome("CHECKPOINT"), "53100");
  server_.stop();
  faults_.lift_limit();
  start(flags_);
  check();
}

TEST_F(FullDisk, ASourceWaitsAndLosesNothing) {
  query(R"(CREATE STREAM made (id INT) WITH (connector = 'datagen', rows = '300', rows_per_second = '200',
           "id.sequence" = '1'))");
  faults_.leave_free(kMegabyte);
  EXPECT_TRUE(eventually([&] { return query("SELECT state FROM freshet.sources") == Lines{"retrying"}; }));
  faults_.lift_limit();
  EXPECT_TRUE(eventually([&] { return query("SELECT state FROM freshet.sources") == Lines{"finished"}; }));
  EXPECT_EQ(query("SELECT count(*), count(DISTINCT id), max(id) FROM made"), Lines{"300 300 300"});
}

TEST_F(FullDisk, RefusedWritersAreNotSilent) {
  flags_.insert(flags_.end(), {"--clock", "manual=2024-01-01"});
  server_.stop();
  fs::remove_all(server_.data());
  start(flags_);
  query(
      "CREATE STREAM s (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH (idle_timeout = '1 minute');"
      "INSERT INTO s VALUES ('2024-01-01')");
  faults_.leave_free(kMegabyte);
  query("SET freshet.clock = '2024-01-01 05:00'");
  faults_.lift_limit();
  query("INSERT INTO s VALUES ('2024-01-01 00:00:01')");
  EXPECT_EQ(query("SELECT count(*) FROM s"), Lines{"2"});
}

TEST_F(FullDisk, FillsAndEmptiesUnderConcurrentWriters) {
  flags_ = {"--disk-reserve", "256KB", "--checkpoint-interval", "0.05"};
  server_.stop();
  fs::remove(server_.data() / "BALLAST");
  start(flags_);
  Random random(setting("FRESHET_TEST_SEED", 1));
  for (int round = 0; round < setting("FRESHET_TEST_ROUNDS", 4); ++round) {
    std::atomic<bool> done = false;
    const auto write_on = [&](int rows) {
      SqlClient client(server_.port());
      while (!done) {
        const std::string result = ledger_.write(client, rows);
        EXPECT_TRUE(result == "ok" || result == "53100" || result == "58030") << result;
        std::this_thread::sleep_for(5ms);
      }
    };
    {
      const std::jthread small(write_on, Ledger::kSmall);
      const std::jthread medium(write_on, 3000);
      for (int change = 0; change < 8; ++change) {
        faults_.leave_free(random.one_in(2) ? 0 : random.between(0, 600'000));
        std::this_thread::sleep_for(std::chrono::milliseconds(random.between(0, 80)));
      }
      faults_.lift_limit();
      done = true;
    }
    expect_to_resume();
    crash(/*cut_power=*/random.one_in(2));
    check();
  }
  EXPECT_GT(faults_.injected(), 0U);
}

}  // namespace
}  // namespace freshet::testing
