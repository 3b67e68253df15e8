#pragma once

#include "formats/json/json_reader.h"
#include "formats/records.h"

namespace freshet {

/// Takes `timestamp_unit`, for all columns and for each.
JsonLayout take_json_layout(const RecordSpec& spec, ConnectorOptions& options);

DecodedRecords as_decoded_records(JsonRows read);

std::unique_ptr<RecordDecoder> open_json_decoder(const RecordSpec& spec, ConnectorOptions& options);
std::unique_ptr<RecordEncoder> open_json_encoder(const RecordSpec& spec, ConnectorOptions& options);

}  // namespace freshet
