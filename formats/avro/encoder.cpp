#include <fmt/format.h>

#include "formats/avro/avro_format.h"
#include "formats/avro/dialect.h"
#include "formats/avro/row_writer.h"

namespace freshet {
namespace avro {
namespace {

class Encoder final : public RecordEncoder {
 public:
  explicit Encoder(const RecordSpec& spec) : writer_(spec.fields) {
    const std::string schema = writer_.declaration(typed::namespace_for(kDialect, spec), typed::record_name(spec));
    frame_ = typed::register_schema(kDialect, spec, schema);
  }

  void encode(std::string& out, const Batch& rows, size_t row) override {
    out += frame_;
    writer_.append(out, rows, row);
  }

 private:
  RowWriter writer_;
  std::string frame_;
};

class EnvelopeEncoder final : public EnvelopeWriter {
 public:
  explicit EnvelopeEncoder(const RecordSpec& spec) : writer_(spec.fields), table_(spec.name) {
    constexpr std::string_view kSchema =
        R"({{"type":"record","name":"Envelope","namespace":"{}","fields":[)"
        R"({{"name":"before","type":["null",{}],"default":null}},)"
        R"({{"name":"after","type":["null","Value"],"default":null}},)"
        R"({{"name":"source","type":{{"type":"record","name":"Source","fields":[)"
        R"({{"name":"connector","type":"string"}},{{"name":"table","type":"string"}},)"
        R"({{"name":"ts_ms","type":"long"}}]}}}},)"
        R"({{"name":"op","type":"string"}},{{"name":"ts_ms","type":["null","long"],"default":null}}]}})";
    const std::string space = typed::namespace_for(kDialect, spec);
    frame_ = typed::register_schema(kDialect, spec, fmt::format(kSchema, space, writer_.declaration(space, "Value")));
  }

  void encode(std::string& out, const Batch& rows, std::optional<size_t> before, std::optional<size_t> after, char op,
              int64_t time) override {
    out += frame_;
    for (const std::optional<size_t> row : {before, after}) {
      typed::append_zigzag(out, row ? kValueBranch : kNullBranch);
      if (row) writer_.append(out, rows, *row);
    }
    const int64_t millis = functions::floor_div(time, 1000);
    append_bytes(out, "freshet");
    append_bytes(out, table_);
    typed::append_zigzag(out, millis);
    append_bytes(out, {&op, 1});
    typed::append_zigzag(out, kValueBranch);
    typed::append_zigzag(out, millis);
  }

 private:
  RowWriter writer_;
  std::string table_;
  std::string frame_;
};

}  // namespace
}  // namespace avro

std::unique_ptr<RecordEncoder> open_avro_encoder(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  return std::make_unique<avro::Encoder>(spec);
}

std::unique_ptr<EnvelopeWriter> open_avro_envelope_writer(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  return std::make_unique<avro::EnvelopeEncoder>(spec);
}

}  // namespace freshet
