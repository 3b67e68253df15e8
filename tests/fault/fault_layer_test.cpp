// The crash tests prove something only if the fault layer really forgets, fills up and fails.

#include "tests/fault/disk_faults.h"
#include "tests/fault/durable_image.h"
#include "tests/support/harness.h"

namespace freshet::testing {
namespace {

using Files = std::map<std::string, std::string>;

constexpr const char* kPrelude = R"(
import os, sys
os.chdir(sys.argv[1])
def create(name, text, flags=0):
    file = os.open(name, os.O_CREAT | os.O_WRONLY | flags)
    os.write(file, text)
    return file
def sync(name):
    os.fsync(os.open(name, os.O_RDONLY))
)";

// What is left of a disk that held the file "old", after a Python program and a power cut.
Files survivors(const std::string& program) {
  const TempFolder folder;
  const fs::path disk = folder.path() / "disk";
  fs::create_directory(disk);
  write_file(disk / "old", "1234");
  const DurableImage image(disk);
  image.sync_everything();
  const Finished done = run({{"python3", "-c", kPrelude + program, disk}, fault_layer_environment(disk)});
  EXPECT_EQ(done.status, 0) << done.output;
  image.cut_power();
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(disk)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(disk)] = slt::read_file(entry);
  }
  return files;
}

TEST(FaultLayer, LosesBytesThatWereNotSynced) {
  EXPECT_EQ(survivors("create('old', b'abcdef')"), (Files{{"old", "1234"}}));
  EXPECT_EQ(survivors("f = create('old', b'ab'); os.fdatasync(f); os.write(f, b'cdef')"), (Files{{"old", "ab34"}}));
  EXPECT_EQ(survivors("create('new', b'ab'); sync('.')"), (Files{{"old", "1234"}, {"new", ""}}));
}

TEST(FaultLayer, KeepsSyncedOverwritesAndTruncations) {
  const std::string open = "f = create('old', b''); os.fsync(f); ";
  EXPECT_EQ(survivors(open + "os.pwrite(f, b'x', 1); os.pwrite(f, b'yz', 4); os.fsync(f)"), (Files{{"old", "1x34yz"}}));
  EXPECT_EQ(survivors(open + "os.ftruncate(f, 1); os.write(f, b'ab'); os.fsync(f)"), (Files{{"old", "ab"}}));
  EXPECT_EQ(survivors("create('old', b'ab', os.O_DSYNC)"), (Files{{"old", "ab34"}}));
}

TEST(FaultLayer, LosesNamesThatWereNotSynced) {
  const Files unchanged = {{"old", "1234"}};
  EXPECT_EQ(survivors("os.fsync(create('new', b'ab'))"), unchanged);
  EXPECT_EQ(survivors("os.unlink('old'); os.fsync(create('old', b'ab'))"), unchanged);
  EXPECT_EQ(survivors("os.fsync(create('new', b'ab')); os.rename('new', 'old')"), unchanged);
  EXPECT_EQ(survivors("os.mkdir('d'); os.fsync(create('d/new', b'ab')); sync('d')"), unchanged);
}

TEST(FaultLayer, KeepsSyncedNames) {
  EXPECT_EQ(survivors("os.fsync(create('new', b'ab')); os.rename('new', 'old'); sync('.')"), (Files{{"old", "ab"}}));
  EXPECT_EQ(survivors("os.mkdir('d'); os.fsync(create('d/new', b'ab')); sync('d'); os.unlink('old'); sync('.')"),
            (Files{{"d/new", "ab"}}));
}

// What a Python program prints on a disk that holds the file "old". `attempt` prints a call's result or its errno.
std::string printed(const std::function<void(DiskFaults&)>& prepare, const std::string& program) {
  const TempFolder folder;
  const fs::path disk = folder.path() / "disk";
  fs::create_directory(disk);
  write_file(disk / "old", "1234");
  DiskFaults faults(disk);
  prepare(faults);
  const std::string attempt = R"(
import errno
def attempt(call, *arguments):
    try: print(call(*arguments), end=' ')
    except OSError as error: print(errno.errorcode[error.errno], end=' ')
old, new = os.open('old', os.O_RDWR), create('new', b'')
)";
  return run({{"python3", "-c", kPrelude + attempt + program, disk}, fault_layer_environment(disk)}).output;
}

TEST(FaultLayer, FillsUpAndFreesWhatIsDeleted) {
  EXPECT_EQ(
      printed([](DiskFaults& faults) { faults.leave_free(3); },
              "attempt(os.write, new, b'abcde'); attempt(os.write, new, b'de'); attempt(os.pwrite, old, b'xy', 1);"
              "os.unlink('old'); attempt(lambda: os.fstatvfs(new).f_bavail); attempt(os.write, new, b'de')"),
      "3 ENOSPC 2 4 2 ");
}

TEST(FaultLayer, FailsTheChosenCallsOnTheChosenFiles) {
  using enum DiskFaults::Call;
  const std::string program =
      "for f in old, old, new: attempt(os.pwrite, f, b'x', 0); attempt(os.fsync, f); attempt(os.pread, f, 1, 0)";
  const auto failing = [&](DiskFaults::Call call) {
    return printed([&](DiskFaults& faults) { faults.fail(call, "old", 1); },
                   "new = os.open('new', os.O_RDWR)\n" + program);
  };
  EXPECT_EQ(failing(Write), "1 None b'x' EIO None b'x' 1 None b'x' ");
  EXPECT_EQ(failing(Sync), "1 None b'x' 1 EIO b'x' 1 None b'x' ");
  EXPECT_EQ(failing(Read), "1 None b'x' 1 None EIO 1 None b'x' ");
}

}  // namespace
}  // namespace freshet::testing
