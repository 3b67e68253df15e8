#include "formats/avro/avro_format.h"
#include "formats/debezium/debezium_json.h"
#include "formats/json/json_format.h"

namespace freshet {

std::optional<EnvelopeFormat> envelope_format(std::string_view name) {
  if (name == "debezium-json") {
    return EnvelopeFormat{{"json", open_connect_json_decoder, open_json_encoder}, open_json_envelope_writer};
  }
  if (name == "debezium-avro") {
    return EnvelopeFormat{{"avro", open_avro_decoder, open_avro_encoder}, open_avro_envelope_writer};
  }
  return std::nullopt;
}

}  // namespace freshet
