#pragma once

#include "formats/debezium/envelope_writer.h"
#include "formats/records.h"

namespace freshet {

std::unique_ptr<RecordDecoder> open_avro_decoder(const RecordSpec& spec, ConnectorOptions& options);
std::unique_ptr<RecordEncoder> open_avro_encoder(const RecordSpec& spec, ConnectorOptions& options);
std::unique_ptr<EnvelopeWriter> open_avro_envelope_writer(const RecordSpec& spec, ConnectorOptions& options);

}  // namespace freshet
