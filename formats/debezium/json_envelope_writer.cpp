#include <fmt/format.h>

#include "formats/debezium/debezium_json.h"
#include "formats/json/json_writer.h"
#include "functions/calendar.h"

namespace freshet {
namespace {

class JsonEnvelopeWriter final : public EnvelopeWriter {
 public:
  explicit JsonEnvelopeWriter(const RecordSpec& spec) : writer_(spec.fields, JsonDocuments::InStrings) {
    append_json_string(table_, spec.name);
  }

  void encode(std::string& out, const Batch& rows, std::optional<size_t> before, std::optional<size_t> after, char op,
              int64_t time) override {
    append_image(out += R"({"before":)", rows, before);
    append_image(out += R"(,"after":)", rows, after);
    fmt::format_to(std::back_inserter(out),
                   R"(,"source":{{"connector":"freshet","table":{0},"ts_ms":{1}}},"op":"{2}","ts_ms":{1}}})", table_,
                   functions::floor_div(time, 1000), op);
  }

 private:
  void append_image(std::string& out, const Batch& rows, std::optional<size_t> row) const {
    if (row) return writer_.append_row(out, rows, *row);
    out += "null";
  }

  JsonWriter writer_;
  std::string table_;
};

}  // namespace

std::unique_ptr<EnvelopeWriter> open_json_envelope_writer(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  return std::make_unique<JsonEnvelopeWriter>(spec);
}

}  // namespace freshet
