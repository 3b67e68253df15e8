#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "connectors/file/partition_path.h"
#include "connectors/file/staging_area.h"
#include "functions/text_form.h"
#include "storage/testing.h"

namespace freshet {
namespace {

namespace fs = std::filesystem;

std::string folder_for(const std::string& name, const std::optional<std::string>& text) {
  const Schema fields = {{name, TypeId::Text}};
  const std::vector row = {text ? parse_value(TypeId::Text, *text) : Value::copy_of(TypeId::Text, nullptr)};
  Arena arena;
  std::string path;
  append_partition_path(path, fields, Batch::of_rows(fields, {&row, 1}, arena), 0);
  return path;
}

// The escapes are those of Python's urllib.parse.quote(text, safe="").
TEST(PartitionPath, IsOneHarmlessName) {
  EXPECT_EQ(folder_for("day", "2024-01-31"), "day=2024-01-31/");
  EXPECT_EQ(folder_for("k", "../../etc"), "k=..%2F..%2Fetc/");
  EXPECT_EQ(folder_for("k", "a=b %2F\n\\*"), "k=a%3Db%20%252F%0A%5C%2A/");
  EXPECT_EQ(folder_for("k", "Zürich"), "k=Z%C3%BCrich/");
  EXPECT_EQ(folder_for("../k", "1"), "%2E.%2Fk=1/");
  EXPECT_EQ(folder_for("_k", "-1"), "%5Fk=-1/");
}

TEST(PartitionPath, NullIsLikeNoText) {
  EXPECT_EQ(folder_for("k", std::nullopt), "k=__HIVE_DEFAULT_PARTITION__/");
  EXPECT_EQ(folder_for("k", "__HIVE_DEFAULT_PARTITION__"), "k=%5F_HIVE_DEFAULT_PARTITION__/");
  EXPECT_EQ(folder_for("k", ""), "k=/");
}

TEST(PartitionPath, LongValuesFitAndStayApart) {
  EXPECT_EQ(folder_for("k", std::string(253, 'a')), "k=" + std::string(253, 'a') + "/");
  const TemporaryFolder root;
  for (size_t letters = 215; letters < 260; ++letters) {
    for (const char* last : {"x", "y"}) {
      const std::string folder = folder_for("k", std::string(letters, 'a') + std::string(20, ' ') + last);
      EXPECT_TRUE(fs::create_directory(root.path() / folder)) << folder;
      const std::string_view kept = std::string_view(folder).substr(0, folder.find('~'));
      EXPECT_FALSE(kept.ends_with("%") || kept.ends_with("%2")) << folder;
    }
  }
}

class Staging : public ::testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;

  Staging() { StagingArea::create(root_, "id"); }

  static void stage(StagingArea& area, const Files& files) {
    for (const auto& [place, content] : files) area.append(area.add_file(place), content);
  }

  // Commits three files, of which a file in the way lets only the first be published.
  void commit_in_part() {
    std::ofstream(root_ / "b") << "in the way";
    StagingArea area(root_, "id");
    stage(area, {{"a/1.csv", "one"}, {"b/2.csv", "two"}, {"c/d/3.csv", "three"}});
    EXPECT_EQ(code_of([&] { area.commit(7, {}); }), "58030");
    fs::remove(root_ / "b");
    EXPECT_EQ(files(), (Files{{"a/1.csv", "one"}}));
  }

  Files files() const {
    Files found;
    for (const auto& entry : fs::recursive_directory_iterator(root_)) {
      if (entry.path().extension() != ".csv") continue;
      found[entry.path().lexically_relative(root_)] =
          (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
    }
    return found;
  }

  TemporaryFolder folder_;
  const fs::path root_ = folder_.path() / "new" / "out";
  const fs::path area_ = root_ / ".freshet-id";
};

TEST_F(Staging, WhatWasNotCommittedIsDiscarded) {
  {
    StagingArea area(root_, "id");
    stage(area, {{"1.csv", "one"}});
    area.commit(3, {});
    stage(area, {{"a/2.csv", "two"}});
    std::stop_source stop;
    stop.request_stop();
    EXPECT_EQ(code_of([&] { area.commit(5, stop.get_token()); }), "57014");
  }
  EXPECT_EQ(StagingArea(root_, "id").recover(), 3);
  EXPECT_EQ(files(), (Files{{"1.csv", "one"}}));
  EXPECT_EQ(list_folder(area_), std::vector<std::string>{"manifest"});
}

TEST_F(Staging, ACommitIsCompletedWithoutRepeatingWhatAConsumerTook) {
  commit_in_part();
  fs::remove_all(root_ / "a");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(StagingArea(root_, "id").recover(), 7);
    EXPECT_EQ(files(), (Files{{"b/2.csv", "two"}, {"c/d/3.csv", "three"}}));
  }
}

TEST_F(Staging, RemovalCompletesACommit) {
  commit_in_part();
  StagingArea::remove(root_, "id");
  EXPECT_EQ(files(), (Files{{"a/1.csv", "one"}, {"b/2.csv", "two"}, {"c/d/3.csv", "three"}}));
  EXPECT_FALSE(fs::exists(area_));
}

TEST_F(Staging, RefusesAnAreaThatIsInUseDamagedOrMissing) {
  const auto recover = [&] { StagingArea(root_, "id").recover(); };
  {
    const StagingArea other(root_, "id");
    EXPECT_EQ(code_of(recover), "55006");
  }
  for (const uintmax_t size : {fs::file_size(area_ / "manifest") - 1, uintmax_t{0}}) {
    fs::resize_file(area_ / "manifest", size);
    EXPECT_EQ(code_of(recover), "XX001");
  }
  fs::remove_all(area_);
  EXPECT_EQ(code_of(recover), "58P01");
  fs::create_directory(area_);
  EXPECT_EQ(code_of(recover), "none");
}

}  // namespace
}  // namespace freshet
