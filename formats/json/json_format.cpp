#include "formats/json/json_format.h"

#include <fmt/core.h>

#include "formats/decoding.h"
#include "formats/epoch.h"
#include "formats/json/json_writer.h"

namespace freshet {
namespace {

class JsonDecoder final : public RecordDecoder {
 public:
  JsonDecoder(JsonLayout layout, bool may_be_framed) : reader_(std::move(layout)), may_be_framed_(may_be_framed) {}

  DecodedRecords decode(std::span<const std::string_view> records, Arena& arena) override {
    if (!may_be_framed_) return as_decoded_records(reader_.read(records, arena));
    std::vector<std::string_view> bare(records.begin(), records.end());
    for (std::string_view& record : bare) {
      if (record.size() > kFrameBytes && record.front() == '\0') record.remove_prefix(kFrameBytes);
    }
    return as_decoded_records(reader_.read(bare, arena));
  }

 private:
  /// A registry's serializer puts a zero and a schema's id before the JSON, which reads just as well without them.
  static constexpr size_t kFrameBytes = 5;

  JsonReader reader_;
  bool may_be_framed_;
};

class JsonEncoder final : public RecordEncoder {
 public:
  explicit JsonEncoder(const Schema& fields) : writer_(fields) {}

  void encode(std::string& out, const Batch& rows, size_t row) override { writer_.append_row(out, rows, row); }

 private:
  JsonWriter writer_;
};

}  // namespace

JsonLayout take_json_layout(const RecordSpec& spec, ConnectorOptions& options) {
  JsonLayout layout{.fields = spec.fields, .paths = spec.paths, .defaulted = spec.defaulted};
  for (const TimeUnit unit : take_time_units(spec.fields, options)) layout.spellings.push_back({unit});
  return layout;
}

DecodedRecords as_decoded_records(JsonRows read) {
  DecodedRecords decoded{std::move(read.rows), std::move(read.record_of)};
  for (const auto& [record, error, column, value] : read.faults) {
    const std::string place =
        column.empty() ? fmt::format("byte {}", error.position.value_or(0) + 1) : "column " + column;
    decoded.rejected.push_back({record, reason_of(error, place)});
  }
  return decoded;
}

std::unique_ptr<RecordDecoder> open_json_decoder(const RecordSpec& spec, ConnectorOptions& options) {
  return std::make_unique<JsonDecoder>(take_json_layout(spec, options), spec.registry != nullptr);
}

std::unique_ptr<RecordEncoder> open_json_encoder(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  return std::make_unique<JsonEncoder>(spec.fields);
}

}  // namespace freshet
