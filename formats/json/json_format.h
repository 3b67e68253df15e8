#pragma once

#include "formats/records.h"

namespace freshet {

std::unique_ptr<RecordEncoder> open_json_encoder(const RecordSpec& spec, ConnectorOptions& options);

}  // namespace freshet
