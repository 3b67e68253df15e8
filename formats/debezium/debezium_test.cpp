// Events in the shapes that Debezium's manual gives. The base64 and the epochs are Python's.

#include "formats/message_testing.h"

namespace freshet::message_testing {
namespace {

using enum TypeId;

const Options kDebezium = {{"format", "debezium-json"}};
const MessageSpec kNotes = table({{"id", Int32, false}, {"note", Text}});

std::string event(std::string_view op, std::string_view before, std::string_view after) {
  return fmt::format(R"({{"before":{},"after":{},"source":{{"db":"d","ts_ms":1700000000123}},"op":"{}","ts_ms":5}})",
                     before, after, op);
}

/// An insert whose field v has this schema.
std::string with_schema(std::string_view schema, std::string_view value) {
  return fmt::format(
      R"({{"schema":{{"type":"struct","fields":[{{"type":"struct","fields":[{{"type":"int32","field":"id"}},)"
      R"({{{},"optional":true,"field":"v"}}],"field":"after"}}]}},"payload":{}}})",
      schema, event("c", "null", fmt::format(R"({{"id":1,"v":{}}})", value)));
}

std::string named(std::string_view name) { return fmt::format(R"("type":"int64","name":"{}")", name); }

std::string decimal(int scale) {
  return fmt::format(R"("type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{{"scale":"{}"}})",
                     scale);
}

std::string read(Type type, const std::string& message, Options options = {}) {
  options.push_back(kDebezium[0]);
  const std::string line = decode_value(table({{"id", Int32}, {"v", type}}), message, options);
  return line.starts_with("1|") ? line.substr(2) : line;
}

std::string update_to(std::string_view value) { return event("u", "null", fmt::format(R"({{"id":1,"v":{}}})", value)); }

TEST(Debezium, EachOpIsItsChange) {
  EXPECT_EQ(decode_values(kNotes,
                          {event("r", "null", R"({"id":1,"note":"a"})"), event("c", "null", R"({"id":2})"),
                           event("u", "null", R"({"id":1,"note":"b"})"),
                           event("u", R"({"id":1,"note":"b"})", R"({"id":1,"note":"c"})"),
                           event("u", R"({"id":1})", R"({"id":3,"note":"c"})"),
                           event("d", R"({"id":3,"note":""})", "null"), R"({"schema":null,"payload":{"op":"t"}})"},
                          kDebezium),
            (Lines{"1|a", "2|null", "1|b", "1|c", "remove 1; 3|c", "remove 3", "clear"}));
}

TEST(Debezium, TheMessagesKeyStandsInForAMissingBefore) {
  const std::string erase = event("d", "null", "null");
  const std::string key = R"({"schema":{"type":"struct","fields":[{"type":"int32","field":"id"}]},"payload":{"id":4}})";
  const Lines lines = decode(
      kNotes,
      {{key, erase}, {key, std::nullopt}, {R"({"id":5})", std::nullopt}, {R"({"other":6})", std::nullopt}, {{}, erase}},
      kDebezium);
  EXPECT_EQ(Lines(lines.begin(), lines.begin() + 4), (Lines{"remove 4", "", "remove 5", ""}));
  EXPECT_TRUE(rejected_with(lines[4], R"(key column "id")"));
}

TEST(Debezium, AChangeHasItsUpstreamTime) {
  Arena arena;
  const std::string timed = event("d", R"({"id":1})", "null");
  const std::vector<Message> messages = {{{}, timed}, {{}, R"({"op":"t"})"}};
  EXPECT_EQ(opened(open_message_decoder, kNotes, kDebezium)->decode(messages, arena).incoming.times,
            (std::vector<int64_t>{1'700'000'000'123'000, kTimeMinusInfinity}));
}

TEST(Debezium, WhatIsNoEventIsRejected) {
  for (const auto& [message, reason] : std::vector<std::pair<std::string, std::string>>{
           {R"({"id":1,"note":"flattened"})", "has no op"},
           {event("x", "null", "null"), "none of c, r, u, d and t"},
           {event("u", R"({"id":1})", "null"), "after is null"},
           {event("c", "null", R"({"id":"one"})"), "(column id)"},
           {R"({"payload":{"op":)", "invalid JSON"},
       }) {
    EXPECT_TRUE(rejected_with(decode_value(kNotes, message, kDebezium), reason));
  }
}

TEST(Debezium, TheSchemaSaysWhatValuesAre) {
  EXPECT_EQ(read(Numeric, with_schema(decimal(2), R"("MDk=")")), "123.45");
  EXPECT_EQ(read({Numeric, 10, 4}, with_schema(decimal(2), R"("z8c=")")), "-123.4500");
  EXPECT_EQ(read(Numeric, with_schema(decimal(5), R"("gA==")")), "-0.00128");
  EXPECT_EQ(read(Numeric, with_schema(decimal(-2), R"("/wA=")")), "-25600");
  EXPECT_EQ(read(Numeric, with_schema(decimal(2), R"("AA==")")), "0.00");
  EXPECT_EQ(read(Numeric, with_schema(decimal(1), R"("B4XuENXaRtkA9DagAAAAAQ==")")), "1" + std::string(36, '0') + ".1");
  EXPECT_EQ(read(Int64, with_schema(decimal(0), R"("AIA=")")), "128");
  EXPECT_EQ(read(Text, with_schema(decimal(2), R"("MDk=")")), "123.45");
  EXPECT_EQ(read(Numeric, with_schema(R"("type":"string")", R"("1234")")), "1234");
  EXPECT_EQ(read(array_of(Numeric), with_schema(R"("type":"array","items":{)" + decimal(2) + "}", R"(["MDk="])")),
            "{123.45}");
  EXPECT_EQ(read(Date, with_schema(named("io.debezium.time.Date"), "19753")), "2024-01-31");
  EXPECT_EQ(read(Time, with_schema(named("io.debezium.time.MicroTime"), "3723000004")), "01:02:03.000004");
  EXPECT_EQ(read(Timestamp, with_schema(named("io.debezium.time.Timestamp"), "1700000000123")),
            "2023-11-14 22:13:20.123");
  EXPECT_EQ(read(Timestamp, with_schema(named("io.debezium.time.NanoTimestamp"), "63072000000000000"),
                 {{"timestamp_unit", "ms"}}),
            "1972-01-01 00:00:00");
  EXPECT_EQ(read(Timestamp, with_schema(named("io.debezium.time.MicroTimestamp"), "9223372036825200000")), "infinity");
  EXPECT_EQ(read(TypeId::Interval, with_schema(named("io.debezium.time.MicroDuration"), "90000000")), "00:01:30");
  EXPECT_TRUE(
      rejected_with(read(Numeric, with_schema(R"("name":"org.apache.kafka.connect.data.Decimal")", "1")), "schema"));
}

TEST(Debezium, TheSchemaMayChangeFromOneMessageToTheNext) {
  Lines messages;
  Lines expected;
  for (int i = 0; i < 60; ++i) {
    const int scale = i / 2 % 20;
    messages.push_back(with_schema(decimal(-scale), R"("MDk=")"));
    expected.push_back("1|12345" + std::string(scale, '0'));
  }
  EXPECT_EQ(decode_values(table({{"id", Int32}, {"v", Numeric}}), messages, kDebezium), expected);
}

TEST(Debezium, WithNoSchemaNothingIsGuessed) {
  const Type money(Numeric, 10, 2);
  EXPECT_TRUE(rejected_with(read(money, update_to(R"("1234")")), "decimal_encoding"));
  EXPECT_EQ(read(money, update_to(R"("1234")"), {{"decimal_encoding", "string"}}), "1234.00");
  EXPECT_EQ(read(money, update_to(R"("MDk=")"), {{"decimal_encoding", "base64"}}), "123.45");
  EXPECT_TRUE(rejected_with(read(Numeric, update_to(R"("MDk=")"), {{"decimal_encoding", "base64"}}), "needs a scale"));
  EXPECT_EQ(read(Numeric, update_to(R"({"scale":3,"value":"z8c="})")), "-12.345");
  EXPECT_EQ(read(money, update_to("1.5")), "1.50");
  EXPECT_EQ(read(Date, update_to("19753"), {{"timestamp_unit", "us"}}), "2024-01-31");
  EXPECT_TRUE(rejected_with(read(Timestamp, update_to("1700000000123")), "timestamp_unit"));
  EXPECT_EQ(read(Jsonb, update_to(R"("{\"a\":1}")")), R"({"a": 1})");
  EXPECT_TRUE(rejected_with(read({Varchar, 2}, update_to(R"("abc")")), "(column v)"));
}

TEST(Debezium, ThePlaceholderIsAnUnchangedValue) {
  const std::string_view codes =
      "[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]";
  for (const Type type : std::vector<Type>{Text, {Varchar, 5}, Jsonb}) {
    EXPECT_EQ(read(type, update_to(R"("{\"__debezium_unavailable_value\":\"__debezium_unavailable_value\"}")")),
              "unchanged");
    EXPECT_EQ(read(type, update_to(R"("__debezium_unavailable_value")")), "unchanged");
  }
  EXPECT_EQ(read(Bytea, update_to(R"("X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==")")), "unchanged");
  EXPECT_EQ(read(array_of(Jsonb), update_to(R"(["__debezium_unavailable_value"])")), "unchanged");
  EXPECT_EQ(read(array_of(Int64), update_to(codes)), "unchanged");
  EXPECT_EQ(read(array_of(Int64), update_to("[95]")), "{95}");
  const Lines lines = decode_values(
      kNotes,
      {event("u", "null", R"({"note":"__debezium_unavailable_value"})"), event("u", "null", R"({"id":2,"note":"b"})"),
       event("u", "null", R"({"id":3,"note":"__debezium_unavailable_value"})"),
       event("u", "null", R"({"id":4,"note":"d"})")},
      kDebezium);
  EXPECT_EQ(Lines(lines.begin() + 1, lines.end()), (Lines{"2|b", "3|unchanged", "4|d"}));
}

TEST(Debezium, BytesInAStringAreHexadecimalOrBase64) {
  const Options hex = {{"binary_encoding", "hex"}};
  const Options base64 = {{"binary_encoding", "base64"}};
  const std::string_view string = R"("type":"string")";
  for (const std::string& message : {update_to(R"("deadbeef")"), with_schema(string, R"("deadbeef")")}) {
    EXPECT_TRUE(rejected_with(read(Bytea, message), "binary_encoding"));
    EXPECT_EQ(read(Bytea, message, hex), "\\xdeadbeef");
    EXPECT_EQ(read(Bytea, message, base64), "\\x75e69d6de79f");
  }
  EXPECT_EQ(read(Bytea, with_schema(R"("type":"bytes")", R"("deadbeef")")), "\\x75e69d6de79f");
  EXPECT_EQ(read(Bytea, with_schema(string, R"("3q2-7w==")")), "\\xdeadbeef");
  EXPECT_EQ(read(Bytea, update_to(R"("")"), hex), "\\x");
  EXPECT_EQ(read(array_of(Bytea), update_to(R"(["00ff",null])"), hex), R"({"\\x00ff",NULL})");
  for (const char* wrong : {R"("3q2+7w==")", R"("abc")", R"("-1")"}) {
    EXPECT_TRUE(rejected_with(read(Bytea, update_to(wrong), hex), "not in hexadecimal"));
  }
  for (const Options& options : {hex, base64, Options()}) {
    EXPECT_EQ(read(Bytea, update_to(R"("__debezium_unavailable_value")"), options), "unchanged");
  }
  EXPECT_EQ(decode(table({{"id", Bytea}}), {{R"({"id":"beef"})", std::nullopt}}, {kDebezium[0], hex[0]}),
            Lines{"remove \\xbeef"});
}

TEST(Debezium, BytesInAnAvroStringAreHexadecimalOrBase64) {
  Options options = {{"format", "debezium-avro"},
                     {"schema", R"({"type":"record","name":"E","fields":[{"name":"op","type":"string"},{"name":"after",
                        "type":{"type":"record","name":"V","fields":[{"name":"id","type":"string"}]}}]})"}};
  const MessageSpec spec = table({{"id", Bytea}});
  const std::string insert = "\2c\10beef";
  EXPECT_TRUE(rejected_with(decode_value(spec, insert, options), "binary_encoding"));
  EXPECT_EQ(decode_value(spec, "\2c\10vu8=", options), "\\xbeef");
  options.push_back({"binary_encoding", "hex"});
  EXPECT_EQ(decode_value(spec, insert, options), "\\xbeef");
}

// The numbers are those of Debezium's PostgresValueConverter.
TEST(Debezium, InfinitiesAreRead) {
  const std::string nanos = named("io.debezium.time.NanoTimestamp");
  EXPECT_EQ(read(Timestamp, with_schema(nanos, "9223372036854775807")), "infinity");
  EXPECT_EQ(read(Timestamp, with_schema(nanos, "-9223372036854775808")), "-infinity");
  EXPECT_EQ(read(Date, update_to("-2147472692")), "infinity");
  EXPECT_EQ(read(Date, update_to("-2147472691")), "-infinity");
}

TEST(Debezium, ACountInQuotesKeepsItsUnit) {
  EXPECT_EQ(read(TypeId::Interval, update_to(R"("5000")"), {{"timestamp_unit", "ms"}}), "00:00:05");
  EXPECT_EQ(read(Time, update_to(R"("101500")"), {{"timestamp_unit", "ms"}}), "00:01:41.5");
}

TEST(Debezium, ChangesAreWrittenAsEventsThatReadBack) {
  const MessageSpec spec = table({{"id", Int32}, {"n", Numeric}, {"doc", Jsonb}, {"day", Date}});
  const Lines old_row = {"1", "0.10", R"("text")", "2024-01-31"};
  const Lines new_row = {"1", "null", "[1]", "null"};
  using enum ChangeKind;
  const auto messages =
      encode(spec, {{Insert, old_row}, {Before, old_row}, {After, new_row}, {Delete, new_row}}, kDebezium);
  EXPECT_EQ(messages.at(1).value, R"({"before":{"id":1,"n":0.10,"doc":"\"text\"","day":"2024-01-31"},)"
                                  R"("after":{"id":1,"n":null,"doc":"[1]","day":null},)"
                                  R"("source":{"connector":"freshet","table":"t","ts_ms":1700000000000},)"
                                  R"("op":"u","ts_ms":1700000000000})");
  EXPECT_EQ(messages.at(3), (OwnedMessage{R"({"id":1})", std::nullopt}));
  EXPECT_EQ(decode(spec, views_of(messages), kDebezium),
            (Lines{R"(1|0.10|"text"|2024-01-31)", "1|null|[1]|null", "remove 1", ""}));
  EXPECT_EQ(encode(table(spec.fields, {}), {{Delete, new_row}}, kDebezium).size(), 1U);
}

}  // namespace
}  // namespace freshet::message_testing
