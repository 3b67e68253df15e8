// Against the bytes of other implementations: see testdata/record_cases.py.

#include <fstream>
#include <random>

#include "formats/debezium/envelope_writer.h"
#include "formats/json_document.h"
#include "formats/typed/testing.h"

namespace freshet::typed::testing {
namespace {

struct Case {
  std::string name;
  std::string format;
  std::string columns;
  std::vector<Option> options;  ///< The first is the schema.
  bool written = false;
  Lines records;
  std::vector<Lines> rows;  ///< As Freshet prints them.
};

std::vector<Case> recorded_cases() {
  std::ostringstream text;
  text << std::ifstream(FRESHET_RECORDED_RECORDS).rdbuf();
  const JsonDocument document(text.str());
  std::vector<Case> cases;
  for (size_t i = 0; i < document.root().size(); ++i) {
    const JsonDocument::Node json = document.root()[i];
    const auto member = [&](std::string_view name) { return std::string(string_member(json, name).value()); };
    Case one{member("format") + ": " + member("name"),
             member("format"),
             member("columns"),
             {{"schema", member("schema")}},
             json.member("written").has_value()};
    if (json.member("message")) one.options.push_back({"message", member("message")});
    const Schema fields = spec_of(one.columns).fields;
    const JsonDocument::Node records = json.member("records").value();
    for (size_t j = 0; j < records.size(); ++j) {
      one.records.push_back(from_hex(std::string(string_member(records[j], "bytes").value())));
      Lines& row = one.rows.emplace_back();
      for (const Field& field : fields) {
        const JsonDocument::Node value = records[j].member("row").value()[row.size()];
        const bool is_null = value.kind() == JsonDocument::Kind::Null;
        row.push_back(is_null ? "NULL" : to_text(parse_value(field.type, value.string())));
      }
    }
    cases.push_back(std::move(one));
  }
  return cases;
}

TEST(RecordedBytes, AreRead) {
  const std::vector<Case> cases = recorded_cases();
  ASSERT_GE(cases.size(), 17);
  for (const Case& one : cases) {
    SCOPED_TRACE(one.name);
    const Lines lines = decode(*decoder_for(one.format, spec_of(one.columns), one.options), one.records);
    for (size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(lines[i], fmt::to_string(fmt::join(one.rows[i], "|")));
  }
}

TEST(RecordedBytes, AreWritten) {
  int checked = 0;
  for (const Case& one : recorded_cases()) {
    if (!one.written) continue;
    SCOPED_TRACE(one.name);
    const auto registry = std::make_shared<FakeRegistry>();
    const RecordSpec spec = spec_of(one.columns, registry);
    const std::unique_ptr<RecordEncoder> encoder = encoder_for(one.format, spec);
    const bool is_avro = one.format == "avro";
    const auto normal = [&](const std::string& text) {
      return is_avro ? to_text(parse_value(TypeId::Jsonb, text)) : text;
    };
    EXPECT_EQ(normal(registry->schemas.at(0).text), normal(one.options[0].value));
    EXPECT_EQ(registry->schemas[0].type, is_avro ? "AVRO" : "PROTOBUF");
    const std::string frame = from_hex(is_avro ? "00 00000001" : "00 00000001 00");
    for (size_t i = 0; i < one.rows.size(); ++i, ++checked) {
      EXPECT_EQ(encode(*encoder, spec.fields, one.rows[i]), frame + one.records[i]) << "row " << i;
    }
  }
  EXPECT_EQ(checked, 48);
}

TEST(RecordedBytes, OfDebeziumsEnvelopeAreWritten) {
  const std::vector<Case> cases = recorded_cases();
  const Case& one = cases.at(std::ranges::find(cases, "avro: envelope", &Case::name) - cases.begin());
  const auto registry = std::make_shared<FakeRegistry>();
  const RecordSpec spec = spec_of("id int4 !", registry);
  ConnectorOptions options({});
  const std::unique_ptr<EnvelopeWriter> writer = envelope_format("debezium-avro").value().open_writer(spec, options);
  EXPECT_EQ(parse_value(TypeId::Jsonb, registry->schemas.at(0).text), parse_value(TypeId::Jsonb, one.options[0].value));

  Arena arena;
  const std::vector<Value> values[] = {{Value::of(TypeId::Int32, 1)}, {Value::of(TypeId::Int32, 2)}};
  const Batch rows = Batch::of_rows(spec.fields, values, arena);
  Lines written(3);
  writer->encode(written[0], rows, std::nullopt, 0, 'c', 9999);
  writer->encode(written[1], rows, 0, 1, 'u', 9999);
  writer->encode(written[2], rows, 1, std::nullopt, 'd', 9999);
  for (size_t i = 0; i < written.size(); ++i) EXPECT_EQ(written[i], framed(1, one.records.at(i)));
}

TEST(RecordedBytes, OnceDamagedDoNotDisturbTheirNeighbours) {
  std::mt19937 random(1);
  for (const Case& one : recorded_cases()) {
    SCOPED_TRACE(one.name);
    const std::unique_ptr<RecordDecoder> decoder = decoder_for(one.format, spec_of(one.columns), one.options);
    const Lines intact = decode(*decoder, one.records);
    for (size_t round = 0; round < 400; ++round) {
      std::string damaged = one.records[round % intact.size()] + '\0';
      for (size_t i = 0; i <= round % 3; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
      damaged.resize(round % 5 == 0 ? random() % damaged.size() : damaged.size() - 1);
      const size_t next = random() % intact.size();
      ASSERT_EQ(decode(*decoder, {damaged, one.records[next]})[1], intact[next]);
    }
  }
}

TEST(RecordedBytes, AvroThatIsCutShortIsAlwaysRejected) {
  for (const Case& one : recorded_cases()) {
    if (one.format != "avro") continue;
    Lines cut;
    for (size_t size = 0; size < one.records[0].size(); ++size) cut.push_back(one.records[0].substr(0, size));
    for (const std::string& line : decode(*decoder_for(one.format, spec_of(one.columns), one.options), cut)) {
      EXPECT_NE(line.find("the record ends too early"), std::string::npos) << one.name << ": " << line;
    }
  }
}

}  // namespace
}  // namespace freshet::typed::testing
