// Finding rows and columns in JSON records.

#include <random>

#include "formats/message_testing.h"
#include "functions/json/json_text.h"

namespace freshet::message_testing {
namespace {

const MessageSpec kPeople = stream({{"id", TypeId::Int32}, {"name", TypeId::Text}});

TEST(JsonRecords, MembersComeInAnyOrderOrNotAtAll) {
  EXPECT_EQ(decode_values(kPeople, {R"({"id":1,"name":"a"})", R"({"name":"b","id":2})", R"({"x":{"id":9},"id":3})",
                                    "\xef\xbb\xbf {\r\n\t\"n\\u0061me\" : \"d\" }\n", R"({"id":0,"id":5})"}),
            (Lines{"1|a", "2|b", "3|null", "null|d", "5|null"}));
}

TEST(JsonRecords, LetterCaseMattersOnlyInATie) {
  EXPECT_EQ(decode_values(kPeople, {R"({"ID":1,"Name":"a"})", R"({"ID":"no","id":2})", R"({"id":3,"ID":"no"})"}),
            (Lines{"1|a", "2|null", "3|null"}));
  const MessageSpec both = stream({{"p", TypeId::Int32}, {"P", TypeId::Int32}});
  EXPECT_EQ(decode_values(both, {R"({"P":1,"p":2})", R"({"P":1})"}), (Lines{"2|1", "null|1"}));
}

TEST(JsonRecords, OneThatMatchesNoColumnIsNoRowOfNulls) {
  EXPECT_TRUE(rejected_with(decode_value(kPeople, R"({"user_id":1})"), R"(Its first names are "user_id")"));
  EXPECT_TRUE(rejected_with(decode_value(kPeople, "{}"), "It is empty"));
  EXPECT_EQ(decode_value(kPeople, R"({"id":null})"), "null|null");
}

TEST(JsonRecords, MayHoldSeveralRowsWhichStandOrFallTogether) {
  const Lines lines = decode_values(kPeople, {R"([{"id":1},{"id":2}])", "[]", R"([{"id":3},{"id":"x"}])",
                                              "{\"id\":4}\n{\"id\":5}\n", R"([{"id":6},7])"});
  EXPECT_EQ(lines[0], "1|null; 2|null");
  EXPECT_EQ(lines[1], "");
  EXPECT_TRUE(rejected_with(lines[2], "(column id)"));
  EXPECT_EQ(lines[3], "4|null; 5|null");
  EXPECT_TRUE(rejected_with(lines[4], R"(expected an object, but found "7" (byte 11))"));
}

TEST(JsonRecords, PathsLeadIntoNestedObjects) {
  const MessageSpec spec = stream({{"city", TypeId::Text}, {"user", TypeId::Jsonb}, {"dotted", TypeId::Int32}});
  const Options paths = {{"city.path", "user.address.city"}, {"dotted.path", R"($.a\.b)"}};
  const Lines lines = decode_values(
      spec,
      {R"({"user":{"Address":{"city":"Oslo"}},"a.b":1})", R"({"user":{"address":null}})", R"({"user":{"address":3}})"},
      paths);
  EXPECT_EQ(lines[0], R"(Oslo|{"Address": {"city": "Oslo"}}|1)");
  EXPECT_EQ(lines[1], R"(null|{"address": null}|null)");
  EXPECT_TRUE(rejected_with(lines[2], R"("address", which is not an object)"));
  EXPECT_TRUE(rejected_with(decode_value(kPeople, R"({"a":{"c":1}})", {{"id.path", "a.b"}}), "no member"));
  EXPECT_TRUE(refusal(open_message_decoder, spec, {{"city.path", "a..b"}}).starts_with("22023"));
  EXPECT_TRUE(refusal(open_message_decoder, spec, {{"city.path", "a[0]"}}).starts_with("0A000"));
}

TEST(JsonRecords, ABrokenOneSpoilsNoOther) {
  const std::vector<std::pair<std::string, std::string>> broken = {
      {"", "expected an object, but the record ends"},
      {R"({"id":1)", R"(expected "," or "}", but the record ends (byte 8))"},
      {R"({"id":)", "expected a value, but the record ends"},
      {R"({"name":"open)", "not closed"},
      {R"({"name":"open\)", "not closed"},
      {R"({"id":1,})", "expected a name in double quotes"},
      {R"({'id':1})", R"(but found "'id'")"},
      {R"({"id":1,"x":tru})", R"(found "tru")"},
      {R"({"id":1} x)", R"(found "x")"},
      {"{\"name\":\"a\tb\"}", "control character 0x09"},
      {"{\"name\":\"caf\xe9\"}", "Latin-1"},
      {std::string("\xff\xfe{\0}\0", 6), "UTF-16"},
      {R"({"id":1,"x":)" + std::string(100'000, '['), "nested"},
  };
  Lines records;
  for (const auto& [record, reason] : broken) records.insert(records.end(), {record, R"({"id":7,"name":"good"})"});
  const Lines lines = decode_values(kPeople, records);
  for (size_t i = 0; i < broken.size(); ++i) {
    EXPECT_TRUE(rejected_with(lines[2 * i], broken[i].second));
    EXPECT_EQ(lines[2 * i + 1], "7|good");
  }
}

TEST(JsonRecords, HaveLimits) {
  EXPECT_TRUE(rejected_with(decode_value(kPeople, std::string((64 << 20) + 1, ' ')), "limit of 64 MB"));
  Schema wide;
  for (int i = 0; i < 1000; ++i) wide.push_back({fmt::format("c{}", i), TypeId::Int64});
  const std::string many = fmt::format("[{}]", fmt::join(Lines(20'000, R"({"c0":1})"), ","));
  EXPECT_TRUE(rejected_with(decode_value(stream(wide), many), "limit of 16777216 values"));
}

// The type json has a parser of its own.
TEST(JsonRecords, AreAcceptedExactlyIfTheyAreJson) {
  const std::string sound = R"({"name":"x y","a":[-1.5e+3,0,true,{"b":null},[]],"c":{},"d":false})";
  const std::string_view letters = "{}[]:,\" \n-+.0123etn";
  std::mt19937 random(2);
  Lines records(20'000, sound);
  for (std::string& record : records) {
    for (size_t edits = 1 + random() % 2; edits > 0; --edits) {
      record.replace(8 + random() % (record.size() - 8), random() % 3, random() % 2,
                     letters[random() % letters.size()]);
    }
  }
  const Lines lines = decode_values(kPeople, records);
  size_t valid = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    try {
      functions::json::validate(records[i]);
      ++valid;
      ASSERT_FALSE(lines[i].starts_with("! ")) << records[i] << lines[i];
    } catch (const Error&) {
      ASSERT_TRUE(lines[i].starts_with("! ")) << records[i];
    }
  }
  EXPECT_GT(valid, 1000U);
}

}  // namespace
}  // namespace freshet::message_testing
