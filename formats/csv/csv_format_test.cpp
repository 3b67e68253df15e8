#include "formats/message_testing.h"

namespace freshet::message_testing {
namespace {

const MessageSpec kPeople = stream({{"id", TypeId::Int32, false}, {"name", TypeId::Text}});
const Options kCsv = {{"format", "csv"}};
const Options kHeaded = {{"format", "csv"}, {"header", "true"}};

TEST(CsvRecords, ReadAsCopyDoes) {
  EXPECT_EQ(decode_values(kPeople,
                          {"1,a", "2,\"b,\"\"\nc\"\r\n",
                           "\xef\xbb\xbf"
                           "3,",
                           "4,\"\"\n\n5,e\n", ",f"},
                          kCsv),
            (Lines{"1|a", "2|b,\"\nc", "3|null", "4|; 5|e", "null|f"}));
  EXPECT_EQ(decode_values(kPeople, {R"(1;'a\';b')", "2;NA"},
                          {{"format", "csv"}, {"delimiter", ";"}, {"quote", "'"}, {"escape", "\\"}, {"null", "NA"}}),
            (Lines{"1|a';b", "2|null"}));
}

TEST(CsvRecords, ABadOneSpoilsNoOther) {
  const std::vector<std::pair<std::string, std::string>> bad = {
      {"1,\"open", "unterminated"},
      {"x,a", R"(integer: "x" (column id))"},
      {"1;a", "semicolons"},
      {"1,a,b", "extra data"},
      {"1,caf\xe9", "Latin-1"},
      {"1,a\rb", "carriage return"},
      {"", "empty"},
      {"1,a\n2,b\rc", "carriage return"},
      {"id,name", "column names"},
  };
  Lines records;
  for (int round = 0; round < 40; ++round) {
    for (const auto& [record, reason] : bad) records.insert(records.end(), {record, "7,good"});
  }
  const Lines lines = decode_values(kPeople, records, kCsv);
  for (size_t i = 0; i < lines.size(); i += 2) {
    ASSERT_TRUE(rejected_with(lines[i], bad[i / 2 % bad.size()].second));
    ASSERT_EQ(lines[i + 1], "7|good");
  }
}

TEST(CsvRecords, AReasonQuotesNoOtherRecord) {
  EXPECT_TRUE(rejected_with(decode_values(kPeople, {"1,\xf0P", "2,b"}, kCsv).at(0), "0xf0 0x50 0x0a"));
  EXPECT_FALSE(rejected_with(decode_values(kPeople, {"1,\xf0P", "2,b"}, kCsv).at(0), "0x32"));
}

TEST(CsvRecords, AHeaderNamesTheColumns) {
  EXPECT_EQ(
      decode_values(kPeople, {"NAME, Id \r\na,1\r\nb,2", "id\n3", "\xef\xbb\xbfx,name,id\r0,d,4", "id,name"}, kHeaded),
      (Lines{"1|a; 2|b", "3|null", "4|d", ""}));
  for (const auto& [record, reason] : std::vector<std::pair<std::string, std::string>>{
           {"id,nmae\n1,a", R"(has "nmae", which is no column, and lacks column "name")"},
           {"id,ID\n1,2", "twice"},
           {"id;name\n1;a", "semicolons"},
           {"1,a", "must hold the columns' names"},
           {"\nid,name\n1,a", "header line is empty"},
           {"id,name\n1,a\nx,b", "line 3: "},
       }) {
    EXPECT_TRUE(rejected_with(decode_value(kPeople, record, kHeaded), reason));
  }
}

TEST(CsvRecords, AreWrittenAsCopyDoes) {
  const std::vector<Change> rows = {{ChangeKind::Insert, {"1", "a,\"b"}}, {ChangeKind::Insert, {"2", "null"}}};
  EXPECT_EQ(encode(kPeople, rows, kCsv), (std::vector<OwnedMessage>{{{}, R"(1,"a,""b")"}, {{}, "2,"}}));
  EXPECT_EQ(encode(kPeople, rows, kHeaded).at(1).value, "id,name\n2,");
}

TEST(CsvRecords, RefuseWrongOptions) {
  EXPECT_TRUE(refusal(open_message_decoder, kPeople, {{"format", "csv"}, {"delimiter", "||"}}).starts_with("22023"));
  EXPECT_TRUE(refusal(open_message_encoder, kPeople, {{"format", "csv"}, {"delimiter", "\""}}).starts_with("22023"));
  EXPECT_TRUE(refusal(open_message_decoder, kPeople, {{"format", "csv"}, {"id.path", "a.b"}}).starts_with("0A000"));
}

}  // namespace
}  // namespace freshet::message_testing
