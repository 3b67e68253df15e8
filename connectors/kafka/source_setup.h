#pragma once

#include "connectors/kafka/chunk_decoder.h"

namespace freshet::kafka {

/// What the definition of a stream or table says.
struct SourceSetup {
  Settings settings;
  std::string group;
  std::string start;
  bool keeps_no_rows = false;
  std::optional<size_t> event_time;  ///< Among a stream's fields, so not if it is generated.
  ChunkDecoder decoder;
};

/// Throws if the definition is wrong. With `probe` it also asks the schema registry, if there is one.
SourceSetup set_up_source(const SourceTarget& target, bool probe, const std::stop_token& stop);

}  // namespace freshet::kafka
