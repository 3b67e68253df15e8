// Bytes and schemas that protoc would not write. typed/recorded_test.cpp has those that it did.

#include "formats/typed/testing.h"

namespace freshet::typed::testing {
namespace {

constexpr char kProto3[] = "syntax = \"proto3\";\n";

/// What comes of a record. A schema that is refused gives its error.
std::string read(const std::string& schema, const std::string& columns, const std::string& hex,
                 std::vector<Option> options = {}) {
  options.push_back({"schema", schema.starts_with("syntax") ? schema : kProto3 + schema});
  try {
    return decode(*decoder_for("protobuf", spec_of(columns), options), {from_hex(hex)})[0];
  } catch (const Error& error) {
    return error.message;
  }
}

TEST(Protobuf, MergesFieldsThatComeAgain) {
  const std::string schema =
      "message M { int32 a = 1; M m = 2; repeated int32 r = 3; oneof o { int32 x = 4; M y = 5; } }";
  EXPECT_EQ(read(schema, "a int4", "0801 0802"), "2");
  EXPECT_EQ(read(schema, "m.a int4; m.r _int4", "1204 0807 1801  1202 1802"), "7|{1,2}");
  EXPECT_EQ(read(schema, "r _int4", "1801 1a020203 1804"), "{1,2,3,4}");
  EXPECT_EQ(read(schema, "x int4; y.a int4", "2a020801 2005"), "5|NULL");
  EXPECT_EQ(read(schema, "x int4; y.a int4", "2a020801 2005 2a00"), "NULL|0");
}

TEST(Protobuf, SkipsUnknownFieldsOfEveryWireType) {
  EXPECT_EQ(read("message M { int32 a = 1; }", "a int4",
                 "10ff01 190000000000000000 22026869 2b 0809 33 34 2c 3500000000 0803"),
            "3");
}

TEST(Protobuf, NamesWhatIsMalformed) {
  const std::string schema = "message M { int32 a = 1; M m = 2; repeated fixed32 r = 3; string s = 4; }";
  EXPECT_EQ(read(schema, "a int4", "08"), "the record ends too early");
  EXPECT_EQ(read(schema, "a int4", "0f"), "15 is no field's tag");
  EXPECT_EQ(read(schema, "a int4", "0a00"), "field \"a\": wire type 2 does not suit int32");
  EXPECT_EQ(read(schema, "a int8", "088080808010"), "field \"a\": a value of int32 has over 32 bits");
  EXPECT_EQ(read(schema, "a int4", "2b34"), "group 5 ends as group 6");
  EXPECT_EQ(read(schema, "a int4", "2c"), "group 5 has no start");
  EXPECT_EQ(read(schema, "m.r _int8", "1205 1a03000000"), "field \"m.r\": the record ends too early");
  EXPECT_EQ(read(schema, "s text", "2201ff"), "field \"s\": invalid byte sequence for encoding \"UTF8\": 0xff");
  EXPECT_EQ(read("syntax = 'proto2'; message M { required int32 a = 1; }", "a int4", ""),
            "field \"a\": it is required, but missing");
}

TEST(Protobuf, LimitsNesting) {
  std::string groups;
  for (int i = 0; i < 5000; ++i) groups += "2b";
  EXPECT_EQ(read("message M { M m = 1; }", "m jsonb", groups), "the record is nested over 100 levels deep");
  std::string nested;
  for (int size = 0; size < 600; size += 3)
    nested = fmt::format("0a{:02x}{:02x}", size % 128 + 128, size / 128) + nested;
  EXPECT_EQ(read("message M { M m = 1; }", "m jsonb", nested),
            "field \"m\": the record is nested over 100 levels deep");
  std::string declarations;
  for (int i = 0; i < 100'000; ++i) declarations += "message M {";
  EXPECT_EQ(read(declarations, "m jsonb", ""),
            "option \"schema\": invalid schema: line 2, column 341: nested over 30 levels deep");
  std::string name;
  for (int i = 0; i < 100'000; ++i) name += "a.";
  EXPECT_TRUE(read("message M { " + name + "b m = 1; }", "m jsonb", "").ends_with("nested over 30 levels deep"));
}

TEST(Protobuf, ReadsTheTypesOfKafkaConnect) {
  const std::string schema = R"(
      import "confluent/meta.proto"; import "confluent/type/decimal.proto"; import "google/type/date.proto";
      import "google/type/timeofday.proto"; import "google/type/money.proto";
      message M {
        confluent.type.Decimal n = 1 [(confluent.field_meta) = {params: [{key: "scale", value: "3"}]}];
        google.type.Date d = 2; google.type.TimeOfDay t = 3; google.type.Money m = 4;
      })";
  EXPECT_EQ(read(schema, "n numeric; d date; t time",
                 "0a06 0a02cfc7 1803  1207 08e80f 1002 181d  1a07 0817 1801 20e807  2200"),
            "-12.345|2024-02-29|23:00:01.000001");
  EXPECT_EQ(read(schema, "d date", "1207 08e70f 1002 181d"), "field \"d\": day cannot be 29 in a google.type.Date");
  EXPECT_EQ(read(schema, "m jsonb", ""), "option \"schema\", field \"m\": type google.type.Money is not defined");
}

TEST(Protobuf, RefusesWhatCannotBeRead) {
  EXPECT_EQ(read("message M { int32 a = 1 }", "a int4", ""),
            "option \"schema\": invalid schema: line 2, column 25: Expected \";\"");
  EXPECT_EQ(read("message M { repeated int32 a = 1; }", "a int4", ""),
            "option \"schema\", field \"a\": repeated int32 cannot be read as integer");
  EXPECT_EQ(read("message M { int32 a = 1; }", "a.b int4", ""),
            "option \"schema\", field \"a\": expected a message, but found int32");
  EXPECT_EQ(read("message M { int64 a = 1; }", "a timestamp", "0801", {{"timestamp_unit", "seconds"}}),
            "1970-01-01 00:00:01");
  EXPECT_EQ(read("message M { uint64 a = 1; }", "a int8", "0880808080808080808001"),
            "field \"a\": value \"9223372036854775808\" is out of range for type bigint");
}

constexpr char kSeveral[] = R"(syntax = "proto3"; package p; import "shared.proto";
    message A { int32 x = 1; }
    message B { map<string, int32> m = 9; message C { sint32 x = 1; } q.S x = 1; })";

TEST(Protobuf, FindsTheMessageByName) {
  EXPECT_EQ(read(kSeveral, "x int4", "0802", {{"message", "p.A"}}), "2");
  EXPECT_EQ(read(kSeveral, "x int4", "0802", {{"message", "B.C"}}), "1");
  EXPECT_EQ(read(kSeveral, "x int4", ""), "option \"schema\": several of its messages could be meant");
  EXPECT_EQ(read(kSeveral, "x int4", "", {{"message", "D"}}), "option \"schema\": it has no message \"D\"");
}

TEST(Protobuf, FindsTheMessageByItsIndexes) {
  const auto registry = std::make_shared<FakeRegistry>();
  registry->add(
      "", {"PROTOBUF", kSeveral, {{"shared.proto", std::string(kProto3) + "package q; enum S { U = 0; V = 2; }"}}});
  Lines records;
  for (const char* indexes : {"00", "0200", "0202", "040200", "0204", "040202", "01"}) {
    records.push_back(framed(1, from_hex(indexes) + "\x08\x02"));
  }
  EXPECT_EQ(decode(*decoder_for("protobuf", spec_of("x text", registry)), records),
            (Lines{"2", "2", "V", "1", "Protobuf schema 1: it has no message with index 2",
                   "Protobuf schema 1: p.B has no message with index 1",
                   "Protobuf schema 1: the count of message indexes is negative"}));
}

TEST(Protobuf, SaysWhatItCannotWrite) {
  const RecordSpec spec = spec_of("t timestamp; a _int4", std::make_shared<FakeRegistry>());
  const auto encoder = encoder_for("protobuf", spec);
  EXPECT_EQ(failure_of([&] { encode(*encoder, spec.fields, {"infinity", "{}"}); }),
            "column \"t\": Protobuf cannot hold the timestamp infinity");
  EXPECT_EQ(failure_of([&] { encode(*encoder, spec.fields, {"NULL", "{1,NULL}"}); }),
            "column \"a\": Protobuf cannot hold a NULL in an array");
}

}  // namespace
}  // namespace freshet::typed::testing
