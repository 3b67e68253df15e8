// The crash tests prove something only if the fault layer really forgets.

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

}  // namespace
}  // namespace freshet::testing
