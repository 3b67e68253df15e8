#include "storage/log.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>

#include "storage/file.h"
#include "storage/log_segment.h"
#include "storage/testing.h"

namespace freshet {
namespace {

using Records = std::vector<std::string>;

class Logs : public testing::Test {
 protected:
  Records reopen(LogPosition checkpointed = 0, uint64_t segment_bytes = Log::kSegmentBytes) {
    log_.reset();
    Records replayed;
    log_.emplace(folder_.path(), checkpointed, [&](std::string_view r) { replayed.emplace_back(r); }, segment_bytes);
    return replayed;
  }

  void commit(const Records& records) {
    for (const std::string& record : records) log_->wait_until_durable(log_->append(record, {}));
  }

  std::filesystem::path segment(LogPosition first) const { return folder_.path() / numbered_name(first, ".log"); }
  std::vector<uint64_t> segments() const { return list_numbered(folder_.path(), ".log"); }

  /// Makes the log one segment of these groups, and returns its bytes.
  std::string write_groups(const std::vector<Records>& groups) {
    SegmentWriter writer(segment(1), 1);
    for (const Records& group : groups) writer.write_group(group);
    return File(segment(1), O_RDONLY).read_all().substr(0, writer.size());
  }

  void replace_log(std::string_view bytes) {
    log_.reset();
    for (const std::string& name : list_folder(folder_.path())) remove_file(folder_.path() / name);
    File(segment(1), O_WRONLY | O_CREAT).write(0, bytes);
  }

  TemporaryFolder folder_;
  std::optional<Log> log_;
};

TEST_F(Logs, ReplayWhatFollowsTheCheckpointAcrossTrimsAndRestarts) {
  Random random(1);
  Records all;
  LogPosition checkpointed = 0;
  for (int round = 0; round < 15; ++round) {
    ASSERT_TRUE(reopen(checkpointed, 2000) == Records(all.begin() + checkpointed, all.end()));
    ASSERT_EQ(log_->end(), all.size());
    for (size_t count = random() % 20; count > 0; --count) {
      all.push_back(random_bytes(random, random() % 40 == 0 ? 300'000 : random() % 3 * 400));
      ASSERT_EQ(log_->append(all.back(), {}), all.size());
      if (random() % 3 == 0) log_->wait_until_durable(all.size());
    }
    checkpointed += random() % (all.size() - checkpointed + 1);
    log_->trim(checkpointed);
  }
  reopen(all.size());
  log_->trim(all.size());
  EXPECT_EQ(segments(), std::vector<uint64_t>{all.size() + 1});
}

TEST_F(Logs, ConcurrentWritersKeepTheirPositions) {
  reopen();
  Records expected(200);
  {
    std::vector<std::jthread> writers;
    for (int writer = 0; writer < 4; ++writer) {
      writers.emplace_back([&, writer] {
        for (int i = 0; i < 50; ++i) {
          const std::string record = numbered_key(writer * 100 + i);
          const LogPosition position = log_->append(record, {});
          expected[position - 1] = record;
          log_->wait_until_durable(position);
        }
      });
    }
  }
  EXPECT_EQ(reopen(), expected);
}

TEST_F(Logs, ATailCutAnywhereIsDropped) {
  const std::string bytes = write_groups({{"first"}, {"second", "third"}});
  for (size_t size = bytes.find("first") + 5; size < bytes.size(); size += 3) {
    replace_log(bytes.substr(0, size));
    Records expected = size < bytes.find("second") + 6 ? Records{"first"} : Records{"first", "second"};
    ASSERT_EQ(reopen(), expected);
    commit({expected.emplace_back("later")});
    ASSERT_EQ(reopen(), expected);
  }
}

TEST_F(Logs, AHoleInTheLastGroupIsATornWrite) {
  std::string bytes = write_groups({{"first"}, {"second", "third"}});
  bytes[bytes.find("second")] = '\0';
  replace_log(bytes);
  EXPECT_EQ(reopen(), Records{"first"});
  commit({"SECOND"});
  EXPECT_EQ(reopen(), (Records{"first", "SECOND"}));
}

TEST_F(Logs, AnyChangedByteBeforeTheLastGroupIsDamage) {
  const std::string bytes = write_groups({{"first", "second"}, {"third"}});
  for (size_t at = 0; at < bytes.find("second") + 6; ++at) {
    std::string changed = bytes;
    changed[at] ^= 0x10;
    replace_log(changed);
    ASSERT_EQ(code_of([&] { reopen(); }), "XX001") << at;
  }
}

TEST_F(Logs, AShortOrMissingSegmentIsDamage) {
  reopen(0, 1);
  commit({"a", "b", "c"});
  log_.reset();
  std::filesystem::resize_file(segment(2), 20);
  EXPECT_EQ(code_of([&] { reopen(); }), "XX001");
  remove_file(segment(2));
  EXPECT_EQ(code_of([&] { reopen(1); }), "XX001");
  EXPECT_EQ(reopen(2), Records{"c"});
}

TEST_F(Logs, ALastRecordThatWasSyncedIsNoTornWrite) {
  reopen();
  commit({"first", "second"});
  log_.reset();
  const File file(segment(1), O_RDWR);
  const size_t at = file.read_all().find("second");
  file.write(at, "S");
  EXPECT_EQ(code_of([&] { reopen(); }), "XX001");
  std::filesystem::resize_file(segment(1), at - 10);
  EXPECT_EQ(code_of([&] { reopen(); }), "XX001");
  remove_file(folder_.path() / "END");
  EXPECT_EQ(reopen(), Records{"first"});
}

TEST_F(Logs, AMissingLastSegmentIsDamage) {
  reopen();
  commit({"a"});
  reopen();
  commit({"b"});
  log_.reset();
  remove_file(segment(2));
  EXPECT_EQ(code_of([&] { reopen(); }), "XX001");
  remove_file(segment(1));
  EXPECT_EQ(code_of([&] { reopen(); }), "XX001");
}

TEST_F(Logs, ACheckpointMayBeAheadOfTheLog) {
  reopen();
  commit({"a"});
  EXPECT_EQ(reopen(5), Records{});
  EXPECT_EQ(log_->append("b", {}), 6U);
  EXPECT_EQ(reopen(5), Records{"b"});
}

TEST_F(Logs, AFailureSticks) {
  reopen();
  commit({"kept"});
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1 << 20, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string code = code_of([&] { commit({std::string(2 << 20, 'x')}); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(code, "58030");
  EXPECT_EQ(code_of([&] { log_->append("lost", {}); }), "58030");
  EXPECT_EQ(code_of([&] { log_->wait_until_durable(1); }), "none");
  EXPECT_EQ(reopen(), Records{"kept"});
}

TEST_F(Logs, ARecordIsNotWrittenIfItsFilesCannotBeSynced) {
  const TemporaryFolder rows;
  RowFiles files(rows.path());
  reopen();
  const RowFilePtr file = files.create();
  std::filesystem::remove_all(rows.path());
  EXPECT_EQ(code_of([&] { log_->wait_until_durable(log_->append("record", {file})); }), "58030");
  EXPECT_EQ(reopen(), Records{});
}

}  // namespace
}  // namespace freshet
