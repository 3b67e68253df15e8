#pragma once

// CSV in records, on COPY's code.

#include "common/copy_format.h"
#include "formats/records.h"

namespace freshet {

/// Takes `delimiter`, `quote`, `escape` and `null`.
CopyFormat take_csv_options(ConnectorOptions& options);

/// A record is any number of lines. With the option `header`, the first of each record names its columns.
std::unique_ptr<RecordDecoder> open_csv_decoder(const RecordSpec& spec, ConnectorOptions& options);

/// With the option `header`, each record is a line of names and a line of values. A file has just one header: its
/// writer takes that option first, and uses CopyEncoder.
std::unique_ptr<RecordEncoder> open_csv_encoder(const RecordSpec& spec, ConnectorOptions& options);

}  // namespace freshet
