#include "clients/cpp/watch/frame.h"

#include <gtest/gtest.h>

#include "clients/cpp/watch/text.h"

namespace freshet::watch {
namespace {

using Lines = std::vector<std::string>;

constexpr pqxx::oid kText = 25;
constexpr pqxx::oid kNumeric = 1700;

TEST(Text, NothingThatATerminalObeysGetsThrough) {
  EXPECT_EQ(harmless("a\x1b[2J\r\n\t\x7f\\"), R"(a\x1b[2J\r\n\t\x7f\\)");
  EXPECT_EQ(harmless("\u009b31m\u202eabc"), R"(\u009b31m\u202eabc)");
  EXPECT_EQ(harmless("\x9b \xe6\xbc"), R"(\x9b \xe6\xbc)");
  EXPECT_EQ(harmless("é漢e\u0301"), "é漢e\u0301");
}

TEST(Text, IsFittedByCells) {
  EXPECT_EQ(width_of("漢字e\u0301"), 5u);
  EXPECT_EQ(fitted("漢字", 5, Align::Right), " 漢字");
  EXPECT_EQ(fitted("漢字漢", 4), "漢… ");
  EXPECT_EQ(fitted("abc", 3), "abc");
  EXPECT_EQ(fitted("abc", 1), "…");
}

TEST(Frame, OrdersNumbersByValueAndRepeatsCopies) {
  Table table({{"name", kText}, {"n", kNumeric}}, {.first_column = "n"});
  table.apply({{1, {"a", "10"}}, {3, {"b", "9.5"}}, {1, {"c", std::nullopt}}, {1, {"d", "-1"}}, {1, {"e", "0"}}});
  table.apply({{-1, {"b", "9.5"}}, {-1, {"e", "0"}}});
  EXPECT_EQ(frame(table, 0, "ok", {12, 9}), (Lines{"name |   n", "-----+----", "d    |  -1", "b    | 9.5", "b    | 9.5",
                                                   "a    |  10", "c    |    ", "", "5 rows | ok "}));
  EXPECT_EQ(frame(table, 2, "ok", {18, 5}),
            (Lines{"name |   n", "-----+----", "b    | 9.5", "a    |  10", "rows 3-4 of 5 | ok"}));
}

TEST(Frame, FitsEveryWindow) {
  Table table({{"id", kNumeric}, {"a\nname", kText}, {"last", kText}}, {});
  table.apply({{1, {"1", "漢字漢字漢字漢字漢字", std::string(100'000, 'x')}}});
  EXPECT_EQ(frame(table, 0, "", {26, 4})[2], " 1 | 漢字漢字… | xxxxxxxx…");
  EXPECT_EQ(frame(table, 0, "", {21, 4})[3], "1 row, 2 of 3 column…");
  for (size_t width = 1; width < 50; ++width) {
    for (size_t height = 0; height < 6; ++height) {
      const Lines lines = frame(table, 0, "status", {width, height});
      EXPECT_EQ(lines.size(), height);
      for (const std::string& line : lines) EXPECT_LE(width_of(line), width);
    }
  }
}

TEST(Table, KeepsTheNewestEventsOfAStream) {
  Table table({{"n", kNumeric}}, {.newest_first = true});
  for (size_t n = 0; n <= Table::kMaxEvents; ++n) table.apply({{1, {std::to_string(n)}}});
  EXPECT_EQ(table.size(), Table::kMaxEvents);
  EXPECT_EQ(*table.rows(0, 1).at(0), Row{std::to_string(Table::kMaxEvents)});
  EXPECT_EQ(*table.rows(Table::kMaxEvents - 1, 5).back(), Row{"1"});
}

}  // namespace
}  // namespace freshet::watch
