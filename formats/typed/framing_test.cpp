#include "formats/typed/testing.h"

namespace freshet::typed::testing {
namespace {

class Framing : public ::testing::Test {
 protected:
  uint32_t add(const std::string& fields) {
    return registry_->add("", {.text = R"({"type":"record","name":"R","fields":[)" + fields + "]}"});
  }

  std::shared_ptr<FakeRegistry> registry_ = std::make_shared<FakeRegistry>();
};

TEST_F(Framing, EachRecordIsReadByItsWritersSchema) {
  add(R"({"name":"id","type":"int"}, {"name":"gone","type":"string"}, {"name":"x","type":"float"})");
  add(R"({"name":"note","type":["null","string"]}, {"name":"x","type":"double"}, {"name":"id","type":"long"})");
  add(R"({"name":"id","type":"boolean"})");
  const std::string first = framed(1, from_hex("02 0267 0000c03f"));
  const std::string second = framed(2, from_hex("02026e 0000000000000440 808080808040"));
  const auto decoder = decoder_for("avro", spec_of("id int8; x float8; note text", registry_));
  EXPECT_EQ(decode(*decoder, {first, second, framed(3, "\1"), first, framed(3, "\1")}),
            (Lines{"1|1.5|NULL", "1099511627776|2.5|n", "Avro schema 3: field \"id\": boolean cannot be read as bigint",
                   "1|1.5|NULL", "Avro schema 3: field \"id\": boolean cannot be read as bigint"}));
  EXPECT_EQ(registry_->lookups, 3);
}

TEST_F(Framing, ABadFrameRejectsJustItsRecord) {
  add(R"({"name":"id","type":"int"})");
  registry_->add("", {"PROTOBUF", "message M {}"});
  registry_->add("", {.text = "\"integer\""});
  const auto decoder = decoder_for("avro", spec_of("id int4", registry_));
  EXPECT_EQ(decode(*decoder, {from_hex("01 00000001 02"), "{\"id\":1}", "", from_hex("000000"), framed(9, "\2"),
                              framed(2, "\2"), framed(3, "\2"), framed(1, ""), framed(1, "\2\2"), framed(1, "\2")}),
            (Lines{"wrong magic byte 0x01: a record with a schema id starts with 0x00",
                   "wrong magic byte 0x7b: a record with a schema id starts with 0x00, and this one looks like JSON",
                   "the record has 0 bytes, too few for a magic byte and a schema id",
                   "the record has 3 bytes, too few for a magic byte and a schema id", "the registry has no schema 9",
                   "Avro schema 2: the registry says that its type is PROTOBUF",
                   "Avro schema 3: invalid schema: type \"integer\" is not defined",
                   "Avro schema 1: field \"id\": the record ends too early",
                   "Avro schema 1: the record goes on for 1 byte after its last field", "1"}));
}

TEST_F(Framing, AnOutageThrowsAndCostsNoRecord) {
  add(R"({"name":"id","type":"int"})");
  const auto decoder = decoder_for("avro", spec_of("id int4", registry_));
  registry_->down = true;
  EXPECT_THROW(decode(*decoder, {framed(1, "\2")}), Error);
  registry_->down = false;
  EXPECT_EQ(decode(*decoder, {framed(1, "\2")}), Lines{"1"});
}

TEST_F(Framing, RowsOutliveThePlansThatMadeThem) {
  Lines records;
  Lines expected;
  for (int i = 0; i < 300; ++i) {
    expected.push_back(fmt::format("a_rather_long_symbol_{}", i));
    records.push_back(
        framed(add(R"({"name":"e","type":{"type":"enum","name":"E","symbols":[")" + expected.back() + "\"]}}"),
               from_hex("00")));
  }
  EXPECT_EQ(decode(*decoder_for("avro", spec_of("e text", registry_)), records), expected);
}

TEST_F(Framing, OptionsMustSayWhereTheSchemaIs) {
  EXPECT_EQ(failure_of([&] { decoder_for("avro", spec_of("id int4")); }),
            R"(Avro needs either option "registry" or option "schema")");
  EXPECT_EQ(failure_of([&] { decoder_for("protobuf", spec_of("id int4", registry_), {{"schema", "message M {}"}}); }),
            R"(Protobuf needs either option "registry" or option "schema")");
  EXPECT_EQ(failure_of([&] { encoder_for("avro", spec_of("id int4")); }),
            "writing Avro without a schema registry is not supported");
  EXPECT_EQ(decode(*decoder_for("avro", spec_of("id int4"), {{"schema", "\"int\""}}), {framed(1, "\2")}),
            Lines{"the record goes on for 5 bytes after its last field (if the record starts with a schema id, give "
                  "option \"registry\" in place of a schema)"});
}

TEST_F(Framing, ASchemaThatHasNoneOfTheColumnsIsAMistake) {
  const std::string schema = R"({"type":"record","name":"R","fields":[{"name":"a","type":"int"}]})";
  EXPECT_EQ(failure_of([&] { decoder_for("avro", spec_of("b int4"), {{"schema", schema}}); }),
            "option \"schema\": no field has the name of a column");
  EXPECT_EQ(failure_of([&] { decoder_for("protobuf", spec_of("b int4"), {{"schema", "message M {}"}}); }),
            "option \"schema\": no field has the name of a column");
  registry_->add("", {.text = schema});
  registry_->add("", {"PROTOBUF", "syntax = 'proto3'; message M { int32 a = 1; } message N { int32 b = 1; }"});
  EXPECT_EQ(decode(*decoder_for("avro", spec_of("b int4", registry_)), {framed(1, "\2")}),
            Lines{"Avro schema 1: no field has the name of a column"});
  EXPECT_EQ(decode(*decoder_for("protobuf", spec_of("b int4", registry_)),
                   {framed(2, from_hex("00 0807")), framed(2, from_hex("0202 0807"))}),
            (Lines{"Protobuf schema 2: no field has the name of a column", "7"}));
}

TEST_F(Framing, WhatARecordLacksIsFlaggedAndANullIsNot) {
  add(R"({"name":"a","type":["null","int"]})");
  registry_->add("", {"PROTOBUF", "syntax = 'proto3'; message M { optional int32 a = 1; int32 b = 2; }"});
  RecordSpec spec = spec_of("a int4; b int4", registry_);
  spec.defaulted = {0, 1};
  EXPECT_EQ(decode(*decoder_for("avro", spec), {framed(1, from_hex("00"))}), Lines{"NULL|NULL|f|t"});
  EXPECT_EQ(decode(*decoder_for("protobuf", spec), {framed(2, from_hex("00")), framed(2, from_hex("00 0800"))}),
            (Lines{"NULL|0|t|f", "0|0|f|f"}));
}

TEST_F(Framing, ExtremeValuesComeBackUnchanged) {
  const RecordSpec spec =
      spec_of("a numeric(38,0); b numeric; c date; d time; e float8; f bpchar(3); g _date", registry_);
  for (const char* format : {"avro", "protobuf"}) {
    const auto encoder = encoder_for(format, spec);
    for (const Lines& row :
         {Lines{std::string(38, '9'), "0.10", "infinity", "24:00:00", "NaN", "a  ", "{}"},
          Lines{"-" + std::string(38, '9'), "0", "0044-03-15 BC", "00:00:00", "-0", "   ", "{-infinity}"},
          Lines(7, "NULL")}) {
      EXPECT_EQ(decode(*decoder_for(format, spec), {encode(*encoder, spec.fields, row)})[0],
                fmt::to_string(fmt::join(row, "|")));
    }
  }
}

TEST_F(Framing, NamesMustSuitASchema) {
  EXPECT_EQ(failure_of([&] { encoder_for("avro", spec_of("?column? int4", registry_)); }),
            "\"?column?\" cannot be a field's name in Avro");
  EXPECT_EQ(failure_of([&] { encoder_for("protobuf", spec_of("1st int4", registry_)); }),
            "\"1st\" cannot be a field's name in Protobuf");
  EXPECT_NE(failure_of([&] { encoder_for("protobuf", spec_of("a_b int4; ab int4", registry_)); }).find("conflicts"),
            std::string::npos);
  EXPECT_TRUE(registry_->schemas.empty());
}

}  // namespace
}  // namespace freshet::typed::testing
