#pragma once

#include "formats/records.h"

namespace freshet {

std::unique_ptr<RecordDecoder> open_protobuf_decoder(const RecordSpec& spec, ConnectorOptions& options);
std::unique_ptr<RecordEncoder> open_protobuf_encoder(const RecordSpec& spec, ConnectorOptions& options);

}  // namespace freshet
