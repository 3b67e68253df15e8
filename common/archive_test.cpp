#include "common/archive.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace freshet {
namespace {

struct Old {
  int64_t number = 0;
  std::vector<std::string> names;

  void fields(auto& archive) { archive(number, names); }
};

struct New {
  int64_t number = 0;
  std::vector<std::string> names;
  std::optional<std::variant<bool, std::string>> extra = "default";

  bool operator==(const New&) const = default;
  void fields(auto& archive) { archive(number, names, extra); }
};

TEST(Archive, WritesTheDocumentedBytes) {
  EXPECT_EQ(to_bytes(-1, 150, std::string("ab")),
            "\x01\xac\x02\x02"
            "ab");
}

TEST(Archive, ReadsBackWhatItWrote) {
  const std::vector<New> items = {{INT64_MIN, {"", "x"}, true}, {INT64_MAX, {}, std::nullopt}, {}};
  EXPECT_TRUE(from_bytes<std::vector<New>>(to_bytes(items)) == items);
}

TEST(Archive, MembersAddedLaterKeepTheirDefaults) {
  const std::vector<New> expected = {{1, {"a"}}, {2, {}}};
  EXPECT_TRUE(from_bytes<std::vector<New>>(to_bytes(std::vector<Old>{{1, {"a"}}, {2, {}}})) == expected);
}

TEST(Archive, RefusesMalformedBytes) {
  const std::string bytes = to_bytes(New{7, {"name"}});
  for (size_t size = 1; size < bytes.size(); ++size) EXPECT_THROW(from_bytes<New>(bytes.substr(0, size)), Error);
  EXPECT_THROW(from_bytes<int64_t>(std::string(11, '\xff')), Error);
  EXPECT_THROW((from_bytes<std::variant<bool, int>>("\x02\x01")), Error);
}

}  // namespace
}  // namespace freshet
