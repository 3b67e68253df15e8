#pragma once

#include "formats/debezium/envelope_writer.h"

namespace freshet {

/// JSON as Kafka Connect writes it: a record, or {"schema": ..., "payload": record}. The schema says which numbers are
/// times and which strings are decimals; without one, the options do. A record that has none of the fields is NULLs.
std::unique_ptr<RecordDecoder> open_connect_json_decoder(const RecordSpec& spec, ConnectorOptions& options);

/// Writes no schema, and only spellings that need none.
std::unique_ptr<EnvelopeWriter> open_json_envelope_writer(const RecordSpec& spec, ConnectorOptions& options);

}  // namespace freshet
