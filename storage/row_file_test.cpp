#include "storage/row_file.h"

#include <fcntl.h>

#include <thread>

#include "storage/data_folder.h"
#include "storage/testing.h"

namespace freshet {
namespace {

std::string read(const RowFile& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  file.read(offset, bytes.data(), size);
  return bytes;
}

TEST(RowFiles, ConcurrentAppendsDoNotMix) {
  const TemporaryFolder folder;
  RowFiles files(folder.path());
  const RowFilePtr file = files.create();
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c'}) {
    writers.emplace_back([&, bytes = std::string(50'001, letter)] {
      std::vector<uint64_t> offsets(60);
      for (uint64_t& offset : offsets) offset = file->append(bytes);
      file->sync();
      for (const uint64_t offset : offsets) EXPECT_TRUE(read(*file, offset, bytes.size()) == bytes);
    });
  }
  writers.clear();
  EXPECT_EQ(file->size(), 180U * 50'001);
  EXPECT_EQ(code_of([&] { read(*file, file->size() - 1, 2); }), "XX001");
}

TEST(RowFiles, KeepFewDescriptors) {
  const TemporaryFolder folder;
  RowFiles files(folder.path());
  const size_t before = list_folder("/proc/self/fd").size();
  std::vector<RowFilePtr> all;
  for (size_t i = 0; i < 3 * RowFiles::kMaxOpenFiles; ++i) all.emplace_back(files.create())->append(numbered_key(i));
  for (size_t i = 0; i < all.size(); ++i) EXPECT_EQ(read(*all[i], 0, all[i]->size()), numbered_key(i));
  EXPECT_LE(list_folder("/proc/self/fd").size(), before + RowFiles::kMaxOpenFiles);
  all.clear();
  EXPECT_TRUE(list_folder(folder.path()).empty());
}

TEST(RowFiles, RecoveryKeepsOnlyWhatIsClaimed) {
  const TemporaryFolder folder;
  {
    RowFiles files(folder.path());
    for (const char* text : {"one", "two"}) {
      const RowFilePtr file = files.create();
      file->append(text);
      file->set_disposable(false);
    }
  }
  RowFiles files(folder.path());
  EXPECT_EQ(files.find(1), files.find(1));
  EXPECT_EQ(files.find(1)->append("!"), 3U);
  EXPECT_EQ(read(*files.find(1), 0, 4), "one!");
  EXPECT_EQ(code_of([&] { files.find(9); }), "XX001");
  files.remove_unclaimed();
  EXPECT_EQ(list_numbered(folder.path(), ".rows"), std::vector<uint64_t>{1});
  EXPECT_EQ(files.create()->id(), 3U);
}

TEST(DataFolder, HasOneOwnerAtATime) {
  const TemporaryFolder parent;
  const std::filesystem::path path = parent.path() / "new/data/";
  {
    const DataFolder folder(path);
    EXPECT_TRUE(std::filesystem::is_directory(folder.log()));
    EXPECT_EQ(code_of([&] { DataFolder{path}; }), "55006");
  }
  EXPECT_EQ(code_of([&] { DataFolder{path}; }), "none");
}

TEST(DataFolder, LeavesWhatItDoesNotKnowUntouched) {
  for (const char* name : {"FORMAT", "notes.txt"}) {
    const TemporaryFolder folder;
    File(folder.path() / name, O_WRONLY | O_CREAT).write(0, "freshet 999\n");
    EXPECT_EQ(code_of([&] { DataFolder{folder.path()}; }), "55000");
    EXPECT_EQ(list_folder(folder.path()), std::vector<std::string>{name});
    EXPECT_EQ(code_of([&] { DataFolder{folder.path() / name}; }), "58030");
  }
}

}  // namespace
}  // namespace freshet
