#include "formats/avro/avro_format.h"
#include "formats/avro/dialect.h"
#include "formats/debezium/debezium_json.h"
#include "formats/json/json_format.h"

namespace freshet {
namespace {

std::unique_ptr<RecordDecoder> open_connect_avro_decoder(const RecordSpec& spec, ConnectorOptions& options) {
  return typed::open_decoder(avro::kDialect, spec, options, take_byte_spelling(options));
}

}  // namespace

std::optional<EnvelopeFormat> envelope_format(std::string_view name) {
  if (name == "debezium-json") {
    return EnvelopeFormat{{"json", open_connect_json_decoder, open_json_encoder}, open_json_envelope_writer};
  }
  if (name == "debezium-avro") {
    return EnvelopeFormat{{"avro", open_connect_avro_decoder, open_avro_encoder}, open_avro_envelope_writer};
  }
  return std::nullopt;
}

}  // namespace freshet
