// After an I/O error, reads go on, and a restart finds all that was acknowledged.

#include "tests/fault/faulty_disk.h"

namespace freshet::testing {
namespace {

using Call = DiskFaults::Call;

struct Fault {
  const char* name;
  Call call;
  const char* files;
  int spared = 0;

  friend void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }
};

class IoError : public FaultyDisk, public ::testing::WithParamInterface<Fault> {};

TEST_P(IoError, StopsWritesUntilARestart) {
  ASSERT_EQ(write(), "ok");
  query("CHECKPOINT");
  ASSERT_EQ(write(), "ok");
  faults_.fail(GetParam().call, GetParam().files, GetParam().spared);
  slt::Reply failed = client_->execute("CREATE ROLE anyone");
  if (!failed.error && write() == "ok") failed = client_->execute("CHECKPOINT");
  if (!failed.error) failed = client_->execute("INSERT INTO batches VALUES (-1, 0)");
  ASSERT_TRUE(failed.error);
  EXPECT_EQ(failed.error->code, "58030");
  EXPECT_TRUE(contains(failed.error->report, server_.data().string() + GetParam().files));
  EXPECT_TRUE(contains(failed.error->report, "Input/output error"));

  // A second sync that succeeds says nothing of the bytes that the first one lost.
  faults_.heal();
  EXPECT_EQ(write(), "58030");
  EXPECT_EQ(outcome("CHECKPOINT"), "58030");
  check();

  server_.stop();
  image_.cut_power();
  start(flags_);
  EXPECT_EQ(write(), "ok");
  check();
}

INSTANTIATE_TEST_SUITE_P(, IoError,
                         ::testing::Values(Fault{"LogWrite", Call::Write, "/log/"},
                                           Fault{"LogSync", Call::Sync, "/log/"},
                                           Fault{"RowWrite", Call::Write, "/rows/"},
                                           Fault{"RowSync", Call::Sync, "/rows/"},
                                           Fault{"CheckpointWrite", Call::Write, "/checkpoints/"},
                                           Fault{"CheckpointSync", Call::Sync, "/checkpoints/"},
                                           Fault{"ManifestWrite", Call::Write, "/checkpoints/MANIFEST"},
                                           Fault{"ManifestSync", Call::Sync, "/checkpoints/MANIFEST"},
                                           Fault{"CheckpointLogWrite", Call::Write, "/checkpoints/0", 1},
                                           Fault{"CheckpointLogSync", Call::Sync, "/checkpoints/0", 1}),
                         [](const auto& info) { return info.param.name; });

TEST_F(FaultyDisk, AFailedStagedWriteFailsOnlyItsStatement) {
  faults_.fail(Call::Write, "/rows/");
  EXPECT_EQ(write(Ledger::kLarge), "58030");
  faults_.heal();
  EXPECT_EQ(write(), "ok");
  EXPECT_EQ(query("SELECT count(*) FROM entries"), Lines{"3"});
}

TEST_F(FaultyDisk, AFailedReadFailsOnlyItsStatement) {
  ASSERT_EQ(write(), "ok");
  faults_.fail(Call::Read, "/rows/");
  EXPECT_EQ(outcome("SELECT * FROM entries"), "58030");
  EXPECT_EQ(outcome("CREATE VIEW copied AS SELECT * FROM entries"), "58030");
  EXPECT_EQ(query("SELECT * FROM per_batch"), Lines{"0 3 3"});
  faults_.heal();
  EXPECT_EQ(write(), "ok");
  check();
}

TEST_F(FaultyDisk, AFailedReadAtTheStartDropsNothing) {
  ASSERT_EQ(write(Ledger::kLarge), "ok");
  query("CHECKPOINT");
  ASSERT_EQ(write(Ledger::kLarge), "ok");
  server_.kill();
  for (const char* files : {"/log/", "/rows/", ".sst"}) {
    faults_.fail(Call::Read, files);
    EXPECT_THROW(server_.start(), std::runtime_error) << files;
    EXPECT_TRUE(contains(server_.log(), "Input/output error"));
  }
  faults_.heal();
  start(flags_);
  check();
}

}  // namespace
}  // namespace freshet::testing
