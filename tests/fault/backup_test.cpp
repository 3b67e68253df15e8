// BACKUP gives a folder that another server can serve, or one that none will.

#include <fmt/format.h>

#include <future>
#include <thread>

#include "tests/fault/faulty_disk.h"

namespace freshet::testing {
namespace {

std::string backup_to(const fs::path& folder) { return fmt::format("BACKUP TO '{}'", folder.string()); }

/// Serves a copy of a backup.
struct Restored {
  explicit Restored(const fs::path& backup) {
    fs::copy(backup, server.data(), fs::copy_options::recursive);
    server.flags = {"--workers", "3"};
    server.start();
    client = std::make_unique<SqlClient>(server.port());
  }

  slt::ThrowawayServer server{kProgram};
  std::unique_ptr<SqlClient> client;
};

class Backup : public FaultyDisk {
 protected:
  const fs::path target_ = disk_ / "backups" / "first";
};

TEST_F(Backup, HoldsOneMomentUnderConcurrentWriters) {
  flags_ = {"--disk-reserve", "0", "--checkpoint-interval", "0.02", "--memory", "8MB"};
  crash(/*cut_power=*/false);
  query("CREATE TABLE wide AS SELECT i, repeat(md5(i::text), 30) AS note FROM generate_series(1, 15000) i");
  ASSERT_EQ(write(Ledger::kLarge), "ok");
  std::map<fs::path, Ledger::Batches> backups;
  {
    const auto write_on = [&](const std::stop_token& stop, int rows) {
      SqlClient client(server_.port());
      while (!stop.stop_requested()) EXPECT_EQ(ledger_.write(client, rows), "ok");
    };
    const std::jthread small(write_on, Ledger::kSmall);
    const std::jthread medium(write_on, 500);
    for (const char* name : {"first", "second"}) {
      const size_t before = ledger_.acknowledged().size();
      EXPECT_TRUE(eventually([&] { return ledger_.acknowledged().size() > before + 2; }));
      backups[disk_ / name] = ledger_.acknowledged();
      EXPECT_EQ(client_->execute(backup_to(disk_ / name)).tag, "BACKUP");
    }
  }
  crash(/*cut_power=*/true);
  for (const auto& [folder, acknowledged] : backups) {
    Restored restored(folder);
    EXPECT_TRUE(ledger_.read(*restored.client, acknowledged).empty());
    EXPECT_EQ(testing::query(*restored.client, "SELECT count(*) FROM wide WHERE note = repeat(md5(i::text), 30)"),
              Lines{"15000"});
    EXPECT_EQ(ledger_.write(*restored.client), "ok");
    EXPECT_TRUE(ledger_.read(*restored.client, {*ledger_.acknowledged().rbegin()}).empty());
  }
}

TEST_F(Backup, OfAServerThatHasNotWrittenSinceItsStart) {
  ASSERT_EQ(write(), "ok");
  server_.stop();
  start(flags_);
  query(backup_to(target_));
  ledger_.check(*Restored(target_).client);
}

TEST_F(Backup, SourcesAndSinksGoOnFromTheirPlaces) {
  const TempFolder out;
  query(fmt::format(R"(
    CREATE STREAM made (id INT) WITH (connector = 'datagen', rows = '400', rows_per_second = '200', "id.sequence" = '1');
    CREATE SINK k FROM made WITH (connector = 'file', path = '{}', format = 'csv', header = 'false',
                                  roll_interval = '1 second');
    ALTER SINK k PAUSE)",
                    out.path().string()));
  EXPECT_TRUE(eventually([&] { return query("SELECT count(*) > 0 FROM made") == Lines{"t"}; }));
  query(backup_to(target_));

  Restored restored(target_);
  const auto gives = [&](const char* sql, const char* line) {
    return eventually([&] { return testing::query(*restored.client, sql) == Lines{line}; });
  };
  testing::query(*restored.client, "ALTER SINK k RESUME");
  EXPECT_TRUE(gives("SELECT count(*), count(DISTINCT id) FROM made", "400 400"));
  EXPECT_TRUE(gives("SELECT delivered, lag FROM freshet.sinks", "400 0"));
  std::multiset<int> ids;
  for (const auto& file : fs::directory_iterator(out.path())) {
    if (file.path().extension() != ".csv") continue;
    std::istringstream lines(slt::read_file(file));
    for (int id = 0; lines >> id;) ids.insert(id);
  }
  EXPECT_EQ(ids.size(), 400U);
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 400U);
}

TEST_F(Backup, ASinkWhoseTargetIsAheadSaysSo) {
  const TempFolder out;
  query(fmt::format("CREATE SINK k FROM entries WITH (connector = 'file', path = '{}')", out.path().string()));
  query(backup_to(target_));
  ASSERT_EQ(write(), "ok");
  EXPECT_TRUE(eventually([&] { return query("SELECT delivered FROM freshet.sinks") == Lines{"3"}; }));
  query("ALTER SINK k PAUSE");

  Restored restored(target_);
  const auto is_stopped = [&] {
    const char* sql = "SELECT state FROM freshet.sinks WHERE last_error LIKE '%the target has 3 changes%'";
    return testing::query(*restored.client, sql) == Lines{"retrying"};
  };
  EXPECT_TRUE(eventually(is_stopped));

  // Other changes now have the numbers of those that the target holds, and must not pass for them.
  ASSERT_EQ(ledger_.write(*restored.client, 5), "ok");
  testing::query(*restored.client, "ALTER SINK k PAUSE; ALTER SINK k RESUME");
  EXPECT_TRUE(eventually(
      [&] { return testing::query(*restored.client, "SELECT state FROM freshet.sinks") != Lines{"starting"}; }));
  EXPECT_TRUE(is_stopped());
}

TEST_F(Backup, RefusesOtherRolesAndUnfitFolders) {
  query("CREATE ROLE visitor LOGIN");
  SqlClient visitor(server_.port(), "visitor");
  EXPECT_EQ(testing::outcome(visitor, backup_to(target_)), "42501");
  EXPECT_FALSE(fs::exists(target_));

  fs::create_directories(target_);
  write_file(target_ / "notes", "mine");
  fs::create_directory_symlink(server_.data(), disk_ / "link");
  for (const fs::path& folder : {target_, fs::path("relative"), fs::path(), server_.data(), server_.data() / "rows/b",
                                 disk_ / "link/b", disk_ / "missing/../link/b"}) {
    EXPECT_EQ(outcome(backup_to(folder)), "22023") << folder;
  }
  EXPECT_EQ(outcome(backup_to(target_ / "notes")), "58030");
  EXPECT_EQ(slt::read_file(target_ / "notes"), "mine");
  EXPECT_FALSE(fs::exists(server_.data() / "b"));
}

TEST_F(Backup, IsForItsOwnerAlone) {
  ASSERT_EQ(write(), "ok");
  fs::create_directories(target_);
  query(backup_to(target_ / ""));
  const auto is_private = [](const fs::path& path) {
    return (fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none;
  };
  EXPECT_TRUE(is_private(target_));
  for (const auto& entry : fs::recursive_directory_iterator(target_)) EXPECT_TRUE(is_private(entry)) << entry;
}

TEST_F(Backup, OneThatFailsLeavesNothingAndStopsNoWriter) {
  ASSERT_EQ(write(Ledger::kLarge), "ok");
  query("CHECKPOINT");
  for (const auto call : {DiskFaults::Call::Write, DiskFaults::Call::Sync}) {
    faults_.fail(call, "/first/", 3);
    EXPECT_EQ(outcome(backup_to(target_)), "58030");
    EXPECT_TRUE(fs::is_empty(target_));
  }
  faults_.heal();
  faults_.leave_free(4 * kMegabyte + 1000);
  EXPECT_EQ(outcome(backup_to(target_)), "53100");
  EXPECT_TRUE(fs::is_empty(target_));
  faults_.lift_limit();
  EXPECT_EQ(write(), "ok");
  query(backup_to(target_));
  ledger_.check(*Restored(target_).client);
}

TEST_F(Backup, OneThatIsCancelledOrKilledIsNeverServed) {
  // Much to copy, and a checkpoint to write first.
  query("CREATE TABLE wide AS SELECT i, repeat(md5(i::text), 30) AS note FROM generate_series(1, 15000) i");
  query("SET statement_timeout = 1");
  EXPECT_EQ(outcome(backup_to(target_)), "57014");
  EXPECT_TRUE(fs::is_empty(target_));

  auto backup = std::async(std::launch::async, [&] { return SqlClient(server_.port()).execute(backup_to(target_)); });
  while (fs::is_empty(target_) && backup.wait_for(std::chrono::microseconds(100)) != std::future_status::ready)
    continue;
  crash(/*cut_power=*/false);
  backup.get();
  if (fs::exists(target_ / "FORMAT")) GTEST_SKIP() << "the backup was quicker than the kill";
  const Finished served = run({{kProgram, "serve", "--port", "0", "--data", target_}});
  EXPECT_EQ(served.status, 1);
  EXPECT_TRUE(contains(served.output, "a backup that was not finished"));
}

}  // namespace
}  // namespace freshet::testing
