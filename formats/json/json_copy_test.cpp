#include "formats/json/json_copy.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "functions/text_form.h"

namespace freshet {
namespace {

using Lines = std::vector<std::string>;

/// The rows, then each skipped record as "line: record", then any failure as "line! message".
Lines load(std::string_view data, bool skips = false, size_t piece = 4099) {
  JsonCopySplitter splitter;
  const JsonCopyDecoder decoder({{"id", TypeId::Int32}, {"note", TypeId::Text}}, {.skips_bad_rows = skips});
  Lines lines;
  uint64_t before = 0;
  bool failed = false;
  const auto decode = [&](const std::optional<JsonBlock>& block) {
    if (!block || failed) return;
    Arena arena;
    const DecodedBlock decoded = decoder.decode(*block, arena);
    failed = decoded.failure.has_value();
    for (size_t row = 0; row < decoded.rows.size && !failed; ++row) {
      lines.push_back(to_text(decoded.rows.value(row, 0)) + '|' + to_text(decoded.rows.value(row, 1)));
    }
    for (const CopyFailure& bad : decoded.skipped)
      lines.push_back(fmt::format("{}: {}", before + bad.line, bad.record));
    if (failed) lines = {fmt::format("{}! {}", before + decoded.failure->line, decoded.failure->error.message)};
    before += decoded.lines;
  };
  for (size_t at = 0; at < data.size(); at += piece) decode(splitter.feed(data.substr(at, piece)));
  decode(splitter.finish());
  return lines;
}

TEST(JsonCopy, EveryLayoutGivesTheSameRowsAcrossBlocks) {
  Lines expected;
  Lines compact;
  Lines pretty;
  for (int i = 0; i < 15'000; ++i) {
    const std::string padding(i % 70, 'x');
    expected.push_back(fmt::format("{}|{}}}]\"{{\\", i, padding));
    compact.push_back(fmt::format(R"({{"id":{},"x":[{{}}],"note":"{}}}]\"{{\\"}})", i, padding));
    pretty.push_back(
        fmt::format("{{\n\"id\": {},\n\"x\": [\n{{}},\n{{}}\n],\n\"note\": \"{}}}]\\\"{{\\\\\"\n}}", i, padding));
  }
  for (const std::string& data : {
           fmt::format("{}", fmt::join(compact, "\n")),
           fmt::format("\xef\xbb\xbf{}\r\n\\.\r\nnot data", fmt::join(compact, "\r\n\r\n")),
           fmt::format("{}", fmt::join(compact, "")),
           fmt::format("[{}]", fmt::join(compact, ",")),
           fmt::format("[{}]\n", fmt::join(compact, "]\n[")),
           fmt::format("{}\n", fmt::join(pretty, "\n")),
           fmt::format("[\n{}\n]\n", fmt::join(pretty, ",\n")),
       }) {
    EXPECT_TRUE(load(data) == expected) << data.substr(0, 100);
  }
  EXPECT_EQ(load(fmt::format("{}\n{{\"id\":true}}", fmt::join(compact, "\n"))),
            Lines{"15001! true is no value of type integer"});
}

TEST(JsonCopy, NoDataIsNoRows) {
  for (const char* data : {"", " \n", "[]", "[\n]\n", "\\.\n"}) EXPECT_EQ(load(data), Lines{}) << data;
}

TEST(JsonCopy, WhatLeavesTheLayoutInDoubtFailsEvenIfBadRowsAreSkipped) {
  for (const auto& [data, failure] : std::vector<std::pair<std::string, std::string>>{
           {"[{\"id\":1},\n{\"id\":2}", "2! invalid JSON: the array is never closed"},
           {"[{\"id\":1},\n]", R"(2! invalid JSON: expected an object, but found "]")"},
           {"[{\"id\":1}\n{\"id\":2}]", R"(2! invalid JSON: expected "," or "]" after an element of the array)"},
           {"{\"id\":1},\n{\"id\":2}", "1! invalid JSON: a comma stands between objects that are in no array"},
           {"\x1f\x8b", R"(1! invalid byte sequence for encoding "UTF8": 0x8b)"},
       }) {
    EXPECT_EQ(load(data, true), Lines{failure});
  }
  EXPECT_EQ(load("\n{\"note\":\"" + std::string(64 << 20, 'x'), true, 1 << 20),
            Lines{"2! COPY record is longer than the limit of 64 MB"});
}

TEST(JsonCopy, AnErrorNamesTheLineOfItsValue) {
  EXPECT_EQ(load("[\n  {\n    \"note\": \"a\",\n    \"id\": 1.5\n  }\n]"),
            Lines{R"(4! invalid input syntax for type integer: "1.5")"});
}

TEST(JsonCopy, ABrokenLineIsSkippedAlone) {
  EXPECT_EQ(
      load("{\"id\":1\n{\"id\":2}\n{\"note\":\"open\n{\"id\":4}\nwarning: x\n{\"id\":6,\n{\"id\":7}\n{\"id\"", true),
      (Lines{"2|null", "4|null", "7|null", "1: {\"id\":1", "3: {\"note\":\"open", "5: warning: x", "6: {\"id\":6,",
             "8: {\"id\""}));
  EXPECT_EQ(load(R"([null, {"id":1}, "a,]b"])", true), (Lines{"1|null", "1: null", R"(1: "a,]b")"}));
}

}  // namespace
}  // namespace freshet
