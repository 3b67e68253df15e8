#include "formats/csv/csv_format.h"

#include "formats/copy_encoder.h"

namespace freshet {
namespace {

std::optional<char> take_character(ConnectorOptions& options, const std::string& name) {
  const std::optional<std::string> text = options.take(name);
  if (!text) return std::nullopt;
  if (text->size() == 1) return text->front();
  throw bad_option(name, "must be a single one-byte character").with_hint(R"(A tab is written E'\t'.)");
}

class CsvEncoder final : public RecordEncoder {
 public:
  CsvEncoder(const Schema& fields, CopyFormat format, bool header) : encoder_(std::move(format)) {
    if (header) encoder_.append_header(header_, fields);
  }

  void encode(std::string& out, const Batch& rows, size_t row) override {
    out += header_;
    encoder_.append_row(out, rows, row);
    out.pop_back();
  }

 private:
  CopyEncoder encoder_;
  std::string header_;
};

}  // namespace

CopyFormat take_csv_options(ConnectorOptions& options) {
  CopyFormat format{.kind = CopyFormat::Kind::Csv};
  format.delimiter = take_character(options, "delimiter").value_or(',');
  format.quote = take_character(options, "quote").value_or('"');
  format.escape = take_character(options, "escape").value_or(format.quote);
  format.null = options.take("null").value_or("");
  format.check_characters();
  return format;
}

std::unique_ptr<RecordEncoder> open_csv_encoder(const RecordSpec& spec, ConnectorOptions& options) {
  const bool header = options.take_boolean("header").value_or(false);
  return std::make_unique<CsvEncoder>(spec.fields, take_csv_options(options), header);
}

}  // namespace freshet
