#include "common/logging.h"

#include <gtest/gtest.h>

#include <cmath>

namespace freshet::logging {
namespace {

using namespace std::string_literals;

constexpr int64_t kTime = 1'709'210'096'007'999;  // 29 February 2024, as `date -u -d @1709210096` says.

std::string text(std::string_view message, const Fields& fields = {}) {
  return format_line(Format::Text, kTime, Level::Info, message, fields);
}

std::string json(std::string_view message, const Fields& fields = {}) {
  return format_line(Format::Json, kTime, Level::Warning, message, fields);
}

TEST(Logging, WritesTimeLevelMessageAndFields) {
  const Fields fields = {{"view", "v"}, {"why", "a \"b\""}, {"none", ""}, {"rows", -3}, {"seconds", 0.25}};
  EXPECT_EQ(text("done", fields),
            R"(2024-02-29T12:34:56.007Z info: done view=v why="a \"b\"" none="" rows=-3 seconds=0.250)");
  EXPECT_EQ(json("done", fields), R"({"time":"2024-02-29T12:34:56.007Z","level":"warning","message":"done",)"
                                  R"("view":"v","why":"a \"b\"","none":"","rows":-3,"seconds":0.250})");
  EXPECT_TRUE(json("", {{"rate", INFINITY}}).ends_with(R"("rate":"inf"})"));
}

TEST(Logging, EscapesWhatCouldEndALineOrAString) {
  const std::pair<std::string, std::string> cases[] = {
      {"a\nb\r", R"(a\nb\u000d)"},
      {"\0\x1b[2J\x7f"s, R"(\u0000\u001b[2J\u007f)"},
      {"\u0085\u2028\u2029\u202e", R"(\u0085\u2028\u2029\u202e)"},
      {"\xff \xc3 \xed\xa0\x80 \xe2\x82", R"(\ufffd \ufffd \ufffd\ufffd\ufffd \ufffd\ufffd)"},
      {"é € 😀 {}", "é € 😀 {}"},
  };
  for (const auto& [raw, shown] : cases) {
    EXPECT_TRUE(text(raw, {{"f", raw}}).ends_with(": " + shown + " f=\"" + shown + '"')) << text(raw, {{"f", raw}});
    EXPECT_TRUE(json(raw, {{"f", raw}}).ends_with('"' + shown + R"(","f":")" + shown + "\"}")) << json(raw);
  }
  EXPECT_TRUE(text("", {{"f", "x=1"}}).ends_with(R"( f="x=1")"));
  EXPECT_TRUE(json("\\\"").ends_with(R"("message":"\\\""})"));
}

TEST(Logging, CutsLongTextBetweenCharacters) {
  const std::string kept(kMaxTextBytes - 1, 'x');
  EXPECT_TRUE(text("", {{"f", kept + "€€"}}).ends_with("f=\"" + kept + "€...\""));
  EXPECT_TRUE(text("", {{"f", kept + "yz"}}).ends_with("xy...\""));
  EXPECT_LT(json(std::string(1 << 20, '\1')).size(), kMaxTextBytes + 100);
}

}  // namespace
}  // namespace freshet::logging
