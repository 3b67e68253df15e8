#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/records.h"

namespace freshet {

/// Writes Debezium's change events. One thread at a time uses it.
class EnvelopeWriter {
 public:
  virtual ~EnvelopeWriter() = default;

  /// `before` and `after` are among the rows. `op` is c, u or d. `time` is in microseconds.
  virtual void encode(std::string& out, const Batch& rows, std::optional<size_t> before, std::optional<size_t> after,
                      char op, int64_t time) = 0;
};

/// A way of writing down the envelope.
struct EnvelopeFormat {
  RecordFormat records;  ///< Reads envelopes through paths, and reads and writes keys.
  std::unique_ptr<EnvelopeWriter> (*open_writer)(const RecordSpec& spec, ConnectorOptions& options);
};

/// Nothing unless `name` is "debezium-json" or the like.
std::optional<EnvelopeFormat> envelope_format(std::string_view name);

}  // namespace freshet
