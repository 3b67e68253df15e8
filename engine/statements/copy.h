#pragma once

#include <string>

#include "engine/statements/execution.h"
#include "formats/copy_encoder.h"

namespace freshet {

/// What the line `\.` does. Only PostgreSQL's clients mean it as the end of the data.
enum class EndMarker : uint8_t { EndsData, Refused };

/// Returns the number of rows.
uint64_t run_copy_from(Execution& execution, const planned::CopyFrom& copy, EndMarker marker = EndMarker::EndsData);

/// Sends rows to a client as COPY TO STDOUT does, which begins as soon as this is made.
class CopyOut {
 public:
  CopyOut(Client& client, const CopyFormat& format, const Schema& fields);

  void write(const Batch& batch);
  void finish();

 private:
  /// Sends what the encoder has appended, if anything.
  void send_record();

  Client& client_;
  CopyEncoder encoder_;
  std::string record_;
};

}  // namespace freshet
