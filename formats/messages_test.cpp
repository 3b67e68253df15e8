// Keys and tombstones.

#include "formats/message_testing.h"

namespace freshet::message_testing {
namespace {

using enum ChangeKind;
using Messages = std::vector<OwnedMessage>;

const Schema kFields = {{"id", TypeId::Int32, false}, {"name", TypeId::Text}};
constexpr std::nullopt_t kNone = std::nullopt;

TEST(Messages, AStreamPassesOverTombstones) {
  const Lines lines = decode(stream(kFields), {{"1", kNone}, {"x", R"({"id":2})"}, {kNone, kNone}, {kNone, "?"}});
  EXPECT_EQ(Lines(lines.begin(), lines.begin() + 3), (Lines{"", "2|null", ""}));
  EXPECT_TRUE(rejected_with(lines[3], "invalid JSON"));
}

TEST(Messages, ATombstoneRemovesItsKeyHoweverThatIsSpelled) {
  EXPECT_EQ(decode(table(kFields), {{R"({"ID":1})", kNone}, {"2", kNone}, {R"("3")", kNone}}),
            (Lines{"remove 1", "remove 2", "remove 3"}));
  const std::vector<Message> texts = {{"a b", kNone}, {R"("a\tb")", kNone}, {R"({"name":"c"})", kNone}};
  EXPECT_EQ(decode(table(kFields, {1}), texts), (Lines{"remove a b", "remove a\tb", "remove c"}));
  EXPECT_EQ(decode(table(kFields, {1}), texts, {{"key_format", "raw"}}),
            (Lines{"remove a b", R"(remove "a\tb")", R"(remove {"name":"c"})"}));
  EXPECT_EQ(decode(table(kFields, {1, 0}), {{"a;1", kNone}}, {{"key_format", "csv"}, {"key_delimiter", ";"}}),
            Lines{"remove 1|a"});
  EXPECT_EQ(decode(table(kFields, {0, 1}), {{"1;a", kNone}}, {{"format", "csv"}, {"delimiter", ";"}, {"header", "on"}}),
            Lines{"remove 1|a"});
}

TEST(Messages, AKeyIsReadOnlyWhereItIsNeeded) {
  const Lines lines = decode(table(kFields), {{"not a number", R"({"id":1,"name":"a"})"},
                                              {"2", R"({"name":"b"})"},
                                              {kNone, R"({"name":"c"})"},
                                              {"x", kNone},
                                              {kNone, kNone}});
  EXPECT_EQ(lines[0], "1|a");
  EXPECT_EQ(lines[1], "2|b");
  EXPECT_TRUE(rejected_with(lines[2], R"(key column "id")"));
  EXPECT_TRUE(rejected_with(lines[3], "in the message's key: invalid input syntax for type integer"));
  EXPECT_TRUE(rejected_with(lines[4], R"(key column "id")"));
}

TEST(Messages, OnlyADeleteIsATombstone) {
  const std::vector<Change> changes = {
      {Insert, {"1", "a"}}, {Before, {"1", "a"}}, {After, {"1", "b"}}, {Delete, {"1", "b"}}};
  const Messages messages = encode(table(kFields), changes);
  EXPECT_EQ(messages, (Messages{{R"({"id":1})", R"({"id":1,"name":"a"})"},
                                {R"({"id":1})", R"({"id":1,"name":"b"})"},
                                {R"({"id":1})", kNone}}));
  EXPECT_EQ(decode(table(kFields), views_of(messages)), (Lines{"1|a", "1|b", "remove 1"}));
  EXPECT_EQ(encode(table(kFields), changes, {{"key_format", "raw"}}).at(2), (OwnedMessage{"1", kNone}));
}

TEST(Messages, TheRawFormatIsOneColumn) {
  const Options raw = {{"format", "raw"}};
  EXPECT_EQ(decode_value(stream({{"v", TypeId::Bytea}}), "\xff\\", raw), "\\xff5c");
  EXPECT_TRUE(rejected_with(decode_value(stream({{"v", TypeId::Text}}), "\xff", raw), "bytea"));
  EXPECT_THROW(encode(stream({{"v", TypeId::Text}}), {{Insert, {"null"}}}, raw), Error);
}

TEST(Messages, RefuseWhatCannotWork) {
  const auto has = [](const std::string& text, const char* part) { return text.find(part) != std::string::npos; };
  EXPECT_PRED2(has, refusal(open_message_encoder, table(kFields, {}), {}), "needs a key");
  EXPECT_PRED2(has, refusal(open_message_encoder, stream(kFields), {{"key_format", "raw"}}), "needs the option key");
  EXPECT_PRED2(has, refusal(open_message_decoder, stream(kFields), {{"format", "xml"}}), "'json', 'csv'");
  EXPECT_PRED2(has, refusal(open_message_decoder, stream(kFields), {{"format", "debezium-json"}}), "PRIMARY KEY");
  EXPECT_PRED2(has, refusal(open_message_decoder, table(kFields, {0, 1}), {{"key_format", "raw"}}), "one column");
  EXPECT_PRED2(has, refusal(open_message_decoder, table(kFields), {{"key_delimiter", ";"}}), "key_delimiter");
  EXPECT_PRED2(has, refusal(open_message_decoder, stream(kFields), {{"nmae.path", "a"}}), "nmae.path");
}

}  // namespace
}  // namespace freshet::message_testing
