#pragma once

#include "formats/messages.h"

namespace freshet {

/// Reads Debezium's change events into changes to a table, over any format that follows paths. `row` describes the
/// table as if it were the whole record.
std::unique_ptr<MessageDecoder> open_change_decoder(const MessageSpec& spec, RecordSpec row, const RecordFormat& format,
                                                    ConnectorOptions& options);

}  // namespace freshet
