#pragma once

// One column with nothing around it: the bytes of a bytea, or the text of any other type.

#include "formats/records.h"

namespace freshet {

std::unique_ptr<RecordDecoder> open_raw_decoder(const RecordSpec& spec, ConnectorOptions& options);

/// A NULL cannot be encoded.
std::unique_ptr<RecordEncoder> open_raw_encoder(const RecordSpec& spec, ConnectorOptions& options);

}  // namespace freshet
