// Bytes and schemas that no library would write. typed/recorded_test.cpp has those that one did.

#include "formats/typed/testing.h"

namespace freshet::typed::testing {
namespace {

std::string record_with(const std::string& type) {
  return R"({"type":"record","name":"R","fields":[{"name":"x","type":)" + type + R"(},{"name":"y","type":"null"}]})";
}

/// What comes of a record whose field x has `type`. A schema that is refused gives its error.
std::string read(const std::string& type, const std::string& column, const std::string& hex,
                 std::vector<Option> options = {}) {
  options.push_back({"schema", record_with(type)});
  try {
    return decode(*decoder_for("avro", spec_of(column), options), {from_hex(hex)})[0];
  } catch (const Error& error) {
    return error.message;
  }
}

constexpr char kInts[] = R"({"type":"array","items":"int"})";

TEST(Avro, ReadsBlocksWithSizes) {
  EXPECT_EQ(read(kInts, "x _int4", "03 04 0204  02 06  00"), "{1,2,3}");
  EXPECT_EQ(read(kInts, "y int4", "03 04 0204  02 06  00"), "NULL");
  EXPECT_EQ(read(kInts, "x _int4", "03 06 0204 00"),
            "field \"x\": a block of items does not have the size that it states");
}

TEST(Avro, NamesWhatIsMalformed) {
  EXPECT_EQ(read(R"("boolean")", "x bool", "02"), "field \"x\": a boolean is neither 0 nor 1");
  EXPECT_EQ(read(R"("int")", "x int8", "8080808010"), "field \"x\": an int has over 32 bits");
  EXPECT_EQ(read(R"("long")", "x int8", "ffffffffffffffffff02"), "field \"x\": a number has over 64 bits");
  EXPECT_EQ(read(R"("string")", "x text", "01"), "field \"x\": a length is negative");
  EXPECT_EQ(read(R"("string")", "x text", "feffffffffffffffff01"), "field \"x\": the record ends too early");
  EXPECT_EQ(read(R"("string")", "x text", "02ff"), "field \"x\": invalid byte sequence for encoding \"UTF8\": 0xff");
  EXPECT_EQ(read(R"(["null","int"])", "x int4", "04"), "field \"x\": a union or enum of 2 has no choice 2");
}

TEST(Avro, RejectsValuesThatDoNotFit) {
  const std::string decimal = R"({"type":"bytes","logicalType":"decimal","precision":70,"scale":1})";
  EXPECT_EQ(read(R"("int")", "x int2", "808004"), "field \"x\": value \"32768\" is out of range for type smallint");
  EXPECT_EQ(read(decimal, "x int4", "02 0f"), "field \"x\": invalid input syntax for type integer: \"1.5\"");
  EXPECT_TRUE(read(decimal, "x numeric(2,1)", "02 64").starts_with("field \"x\": numeric field overflow"));
  EXPECT_TRUE(read(decimal, "x numeric", "28" + std::string(40, '7')).starts_with("field \"x\": "));
  EXPECT_EQ(read(R"("string")", "x varchar(1)", "04 6162"),
            "field \"x\": value too long for type character varying(1)");
  EXPECT_EQ(read(R"(["int","boolean"])", "x int4", "02 01"), "field \"x\": boolean cannot be read as integer");
  EXPECT_TRUE(read(R"({"type":"long","logicalType":"timestamp-millis"})", "x timestamp", "80808080808080808001")
                  .starts_with("field \"x\": 4611686018427387904 milliseconds is no value of type timestamp"));
}

TEST(Avro, NeverGuessesTheUnitOfANumber) {
  EXPECT_EQ(read(R"("long")", "x timestamp", "02"),
            "option \"schema\", field \"x\": long cannot be read as timestamp without time zone");
  EXPECT_EQ(read(R"("long")", "x timestamp", "02", {{"timestamp_unit", "seconds"}}), "1970-01-01 00:00:01");
  EXPECT_EQ(read(R"("int")", "x date", "02", {{"x.timestamp_unit", "days"}}), "1970-01-02");
  EXPECT_EQ(read(R"("float")", "x timestamp", "0000c03f", {{"timestamp_unit", "seconds"}}), "1970-01-01 00:00:01.5");
  EXPECT_EQ(
      read(R"({"type":"long","logicalType":"timestamp-millis"})", "x timestamp", "02", {{"timestamp_unit", "seconds"}}),
      "1970-01-01 00:00:00.001");
}

TEST(Avro, AFewBytesCannotStandForEndlessWork) {
  const std::string too_much = "field \"x\": the record stands for over 512 times as much data as it has bytes";
  const std::string nulls = R"({"type":"array","items":"null"})";
  std::string doubling = R"({"type":"record","name":"T0","fields":[]})";
  for (int i = 1; i < 60; ++i) {
    doubling = fmt::format(
        R"({{"type":"record","name":"T{}","fields":[{{"name":"a","type":{}}},{{"name":"b","type":"T{}"}}]}})", i,
        doubling, i - 1);
  }
  for (const char* column : {"x jsonb", "y int4"}) {
    EXPECT_EQ(read(nulls, column, "feffffffffffffffff01 00"), too_much);
    EXPECT_EQ(read(nulls, column, "ffffffffffffffffff01 00 00"), too_much);
    EXPECT_EQ(read(doubling, column, ""), too_much);
    EXPECT_EQ(read(R"("R")", column, ""), "field \"x\": the record is nested over 100 levels deep");
  }
  EXPECT_EQ(read(nulls, "x _int4", "feffffffffffffffff01 00"), too_much);
  EXPECT_EQ(read(nulls, "x _int4", "04 00"), "{NULL,NULL}");
}

TEST(Avro, RefusesBadSchemas) {
  const auto problem = [](const std::string& type) {
    return read(type, "x jsonb", "").substr(std::string_view("option \"schema\": invalid schema: ").size());
  };
  EXPECT_EQ(problem("int"), "it is not JSON");
  EXPECT_EQ(problem("7"), "a type must be a name, an array, or an object whose \"type\" is a name");
  EXPECT_EQ(problem(R"("array")"), "type \"array\" is not defined");
  EXPECT_EQ(problem(R"({"type":"map"})"), "map lacks \"values\"");
  EXPECT_EQ(problem(R"([["int"]])"), "a union has a union as a branch");
  EXPECT_EQ(problem(R"({"type":"fixed","name":"F","size":-1})"), "fixed F has no valid \"size\"");
  EXPECT_EQ(problem(R"({"type":"enum","name":"R","symbols":[]})"), "\"R\" is defined twice");
  std::string deep = R"("int")";
  for (int i = 0; i < 100; ++i) deep = R"({"type":"array","items":)" + deep + "}";
  EXPECT_EQ(problem(deep), "types are nested over 100 levels deep");
}

TEST(Avro, RefusesAmbiguousNames) {
  const std::string twins =
      R"({"type":"record","name":"T","fields":[{"name":"aB","type":"int"},{"name":"Ab","type":"int"}]})";
  EXPECT_EQ(read(twins, "x.ab int4", "02 04"), R"(option "schema", field "x": "ab" could be field "aB" or field "Ab")");
  EXPECT_EQ(read(twins, "x.ab int4; x.aB int4", "02 04"), "2|1");
}

TEST(Avro, FollowsReferences) {
  const auto registry = std::make_shared<FakeRegistry>();
  registry->add("", {.text = record_with(R"("n.E")"),
                     .references = {{"n.E", R"({"type":"enum","name":"E","namespace":"n","symbols":["A","B"]})"}}});
  EXPECT_EQ(decode(*decoder_for("avro", spec_of("x text", registry)), {framed(1, "\2")}), Lines{"B"});
}

// The bytes are those of Java's BigInteger.toByteArray(), and of PGStatement.DATE_POSITIVE_INFINITY.
TEST(Avro, WritesEdgeValuesAsJavaDoes) {
  const RecordSpec spec = spec_of("x numeric(5,0) !; t timestamp; a _int4 !", std::make_shared<FakeRegistry>());
  const auto encoder = encoder_for("avro", spec);
  for (const auto& [number, hex] : std::map<std::string, std::string>{
           {"0", "0200"}, {"127", "027f"}, {"128", "040080"}, {"-128", "0280"}, {"-129", "04ff7f"}}) {
    EXPECT_EQ(encode(*encoder, spec.fields, {number, "NULL", "{NULL}"}), framed(1, from_hex(hex + "00 020000")));
  }
  const std::string record = encode(*encoder, spec.fields, {"0", "infinity", "{}"});
  EXPECT_EQ(decode(*decoder_for("avro", spec_of("t int8; t timestamp", spec.registry)), {record}),
            Lines{"9223372036825200000|infinity"});
}

}  // namespace
}  // namespace freshet::typed::testing
