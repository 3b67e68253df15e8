#include "common/utf8.h"

#include <gtest/gtest.h>

namespace freshet {
namespace {

TEST(Utf8, FindsBadBytesAtEveryOffset) {
  const std::string bad[] = {{'\0'},     "\x80", "\xc0\xaf",         "\xe0\x9f\xbf",    "\xed\xa0\x80",
                             "\xe2\x82", "\xff", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80"};
  for (size_t offset = 0; offset < 140; ++offset) {
    const std::string before(offset, 'a');
    EXPECT_FALSE(find_invalid_utf8(before + "\x7f\u00e9\ud7ff\ue000\U0010ffff" + before));
    for (const std::string& bytes : bad) {
      EXPECT_EQ(find_invalid_utf8(before + bytes), offset);
      EXPECT_EQ(find_invalid_utf8(before + bytes + std::string(70, 'z')), offset);
    }
  }
}

TEST(Utf8, TheErrorNamesTheBytes) {
  const Error error = invalid_utf8("a\xe2\x28\xa1z", 1);
  EXPECT_EQ(error.code, "22021");
  EXPECT_EQ(error.message, "invalid byte sequence for encoding \"UTF8\": 0xe2 0x28 0xa1");
}

TEST(Utf8, CountsCharacters) {
  EXPECT_EQ(count_characters("aé€\U0001f30a"), 4U);
  EXPECT_EQ(first_characters("aé€z", 3), "aé€");
  EXPECT_EQ(first_characters("é", 0), "");
  EXPECT_EQ(first_characters("é", 5), "é");
}

}  // namespace
}  // namespace freshet
