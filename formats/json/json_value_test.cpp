// JSON's values as SQL's, and back. Expected values are PostgreSQL 15's for the same text, or Python's for epochs.

#include <random>

#include "formats/json/json_writer.h"
#include "formats/message_testing.h"

namespace freshet::message_testing {
namespace {

using enum TypeId;

std::string read(Type type, const std::string& json, const Options& options = {}) {
  return decode_value(stream({{"v", type}}), R"({"v":)" + json + "}", options);
}

struct Case {
  Type type;
  std::string json;
  std::string expected;
};

TEST(JsonValues, AreRead) {
  for (const auto& [type, json, expected] : std::vector<Case>{
           {Bool, "true", "t"},
           {Bool, "0", "f"},
           {Bool, R"("yes")", "t"},
           {Int16, "-32768", "-32768"},
           {Int32, " 3.0 ", "3"},
           {Int32, "1.5e3", "1500"},
           {Int64, "-9223372036854775808", "-9223372036854775808"},
           {Int64, R"("9007199254740993")", "9007199254740993"},
           {Int64, "null", "null"},
           {Float32, "0.1", "0.1"},
           {Float64, "-0.0", "-0"},
           {Float64, "1E-7", "1e-07"},
           {Float64, "NaN", "NaN"},
           {Float64, R"("-Infinity")", "-Infinity"},
           {Numeric, "12345678901234567890.123456789012345678", "12345678901234567890.123456789012345678"},
           {Numeric, "1.50", "1.50"},
           {{Numeric, 5, 2}, "1.005", "1.01"},
           {{Numeric, 5, 2}, "-7", "-7.00"},
           {Text, R"("a\"\\\/\n\u00e9\ud83d\ude00")", "a\"\\/\né😀"},
           {Text, "1.50", "1.50"},
           {Text, R"({"a": [1, true]})", R"({"a": [1, true]})"},
           {{Varchar, 2}, R"("éé")", "éé"},
           {{Bpchar, 3}, R"("a")", "a  "},
           {Bytea, R"("3q2+7w==")", "\\xdeadbeef"},
           {Bytea, R"("3q2-7w")", "\\xdeadbeef"},
           {Bytea, R"("\\xdead")", "\\xdead"},
           {Uuid, R"("A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11")", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
           {Date, R"("2024-02-29")", "2024-02-29"},
           {Time, R"("23:59:59.5")", "23:59:59.5"},
           {Timestamp, R"("2024-01-31T10:00:00.123Z")", "2024-01-31 10:00:00.123"},
           {Timestamp, R"("2024-01-31T10:00:00.123456789")", "2024-01-31 10:00:00.123457"},
           {TimestampTz, R"("2024-01-31T10:00:00+05:30")", "2024-01-31 04:30:00+00"},
           {TypeId::Interval, R"("P1DT2H")", "1 day 02:00:00"},
           {Jsonb, R"({"b":1.0, "a":[ ]})", R"({"a": [], "b": 1.0})"},
           {Jsonb, R"("text")", R"("text")"},
           {Json, R"({"b" :1})", R"({"b" :1})"},
           {array_of(Int32), "[1, null, 3]", "{1,NULL,3}"},
           {array_of(Text), R"(["a b", "a rather longer text"])", R"({"a b","a rather longer text"})"},
           {{array_of(Numeric), 4, 1}, "[1.25]", "{1.3}"},
           {array_of(Date), "[]", "{}"},
       }) {
    EXPECT_EQ(read(type, json), expected) << json;
  }
}

TEST(JsonValues, ThatDoNotSuitNameTheCause) {
  for (const auto& [type, json, expected] : std::vector<Case>{
           {Int16, "32768", "out of range"},
           {Int32, "1.5", R"(type integer: "1.5" (column v))"},
           {Int32, "007", R"(found "007")"},
           {Int32, "true", "true is no value of type integer"},
           {Int32, "[1]", "an array is no value of type integer"},
           {Int32, R"({"a":1})", "an object is no value of type integer"},
           {Float64, "1.", R"(found "1.")"},
           {Float64, "1e999", "out of range"},
           {{Numeric, 3, 1}, "100", "numeric field overflow"},
           {Text, "NaN", "written as null"},
           {Text, R"("\u0000")", "cannot hold"},
           {Text, R"("\ud83d")", "surrogate"},
           {Text, R"("\udc00")", "surrogate"},
           {Text, R"("\q")", "wrong escape"},
           {{Varchar, 2}, R"("abc")", "too long"},
           {Bytea, R"("no base64")", "base64"},
           {Date, R"("2023-02-29")", "out of range"},
           {array_of(Int32), "[[1]]", "an array is no value of type integer"},
           {array_of(Int32), "1", "a number is no value of type integer[]"},
       }) {
    EXPECT_TRUE(rejected_with(read(type, json), expected)) << json;
  }
}

TEST(JsonValues, AnEpochNeedsItsUnit) {
  const auto in = [](const char* unit) { return Options{{"timestamp_unit", unit}}; };
  for (const Type type : {Timestamp, TimestampTz, Date, Time, TypeId::Interval}) {
    EXPECT_TRUE(rejected_with(read(type, "63072000000000000"), "timestamp_unit"));
  }
  EXPECT_TRUE(rejected_with(read(Timestamp, R"("1700000000")"), "timestamp_unit"));
  EXPECT_EQ(read(Timestamp, "63072000000000000", in("nanoseconds")), "1972-01-01 00:00:00");
  EXPECT_EQ(read(Timestamp, "1700000000.25", in("seconds")), "2023-11-14 22:13:20.25");
  EXPECT_EQ(read(Timestamp, R"("1700000000123")", in("ms")), "2023-11-14 22:13:20.123");
  EXPECT_EQ(read({Timestamp, 0}, "1700000000623", in("ms")), "2023-11-14 22:13:21");
  EXPECT_EQ(read(TimestampTz, "-1", in("microseconds")), "1969-12-31 23:59:59.999999+00");
  EXPECT_EQ(read(Date, "1706659200000", in("ms")), "2024-01-31");
  EXPECT_EQ(read(Time, "3723000", in("ms")), "01:02:03");
  EXPECT_EQ(read(Date, "19753", {{"timestamp_unit", "ms"}, {"v.timestamp_unit", "days"}}), "2024-01-31");
  EXPECT_TRUE(rejected_with(read(Date, "19753", in("ms")), "whole number of days"));
  EXPECT_TRUE(rejected_with(read(Timestamp, "1700000000123456", in("seconds")), "Check the unit"));
  EXPECT_TRUE(refusal(open_message_decoder, stream({{"v", Date}}), in("weeks")).starts_with("22023"));
}

TEST(JsonValues, NumbersAreWhatTheirTextIsInSql) {
  std::mt19937 random(1);
  const auto digits = [&](size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  Lines numbers;
  Lines records;
  for (int i = 0; i < 3000; ++i) {
    std::string number = random() % 4 == 0 ? "0" : std::to_string(1 + random() % 9) + digits(random() % 19);
    if (random() % 3 != 0) number += '.' + digits(1 + random() % 17);
    numbers.push_back((random() % 2 == 0 ? "-" : "") + number);
    records.push_back(R"({"v":)" + numbers.back() + '}');
  }
  for (const Type type : std::vector<Type>{Float64, Numeric, {Numeric, 12, 4}, {Numeric, 38, 18}, {Numeric, 3, 5}}) {
    const Lines lines = decode_values(stream({{"v", type}}), records);
    for (size_t i = 0; i < numbers.size(); ++i) {
      try {
        ASSERT_EQ(lines[i], to_text(parse_value(type, numbers[i]))) << numbers[i];
      } catch (const Error& error) {
        ASSERT_TRUE(rejected_with(lines[i], error.message)) << numbers[i];
      }
    }
  }
}

TEST(JsonValues, AreWrittenAndComeBackUnchanged) {
  for (const auto& [type, json, text] : std::vector<Case>{
           {Bool, "false", "f"},
           {Int64, "-9223372036854775808", "-9223372036854775808"},
           {Float64, "1e+100", "1e+100"},
           {Float32, R"("NaN")", "NaN"},
           {Numeric, "0.10", "0.10"},
           {Text, R"("\"é\\\n\u0001")", "\"é\\\n\x01"},
           {Bytea, R"("AP8=")", "\\x00ff"},
           {Bytea, R"("")", "\\x"},
           {Date, R"("2024-01-31")", "2024-01-31"},
           {Date, R"("0044-03-15 BC")", "0044-03-15 BC"},
           {Time, R"("24:00:00")", "24:00:00"},
           {Time, R"("01:02:03.000004")", "01:02:03.000004"},
           {Timestamp, R"("2024-01-31T10:00:00.5")", "2024-01-31 10:00:00.5"},
           {Timestamp, R"("-infinity")", "-infinity"},
           {TimestampTz, R"("2024-01-31T10:00:00Z")", "2024-01-31 10:00:00+00"},
           {TimestampTz, R"("0044-03-15T10:00:00Z BC")", "0044-03-15 10:00:00+00 BC"},
           {TypeId::Interval, R"("1 mon -2 days +03:00:00")", "1 mon -2 days +03:00:00"},
           {Jsonb, R"({"a": [1, "x"]})", R"({"a": [1, "x"]})"},
           {array_of(Timestamp), R"(["2024-01-31T10:00:00",null])", R"({"2024-01-31 10:00:00",NULL})"},
           {array_of(Bytea), R"(["AQ=="])", R"({"\\x01"})"},
           {Int32, "null", "null"},
       }) {
    const MessageSpec spec = stream({{"v", type}});
    const std::string written = encode(spec, {{ChangeKind::Insert, {text}}}).at(0).value.value();
    EXPECT_EQ(written, R"({"v":)" + json + "}");
    EXPECT_EQ(decode_value(spec, written), text);
  }
}

TEST(JsonValues, ADocumentIsWrittenOnOneLine) {
  std::string out;
  append_json_value(out, Json, parse_value(Json, "[1,\r\n\"\\n\"]").data());
  EXPECT_EQ(out, R"([1,  "\n"])");
}

}  // namespace
}  // namespace freshet::message_testing
