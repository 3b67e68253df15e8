#pragma once

// Records as the log holds them: without the rows that lie in files, or that a source can give again.

#include "engine/commit/record.h"

namespace freshet {

/// What a replay of a record needs.
struct Footprint {
  std::vector<RowFilePtr> files;
  uint64_t replay_bytes = 0;  ///< All that it reads.
};

Footprint footprint_of(const Record& record, size_t record_bytes);

struct LoggedRecord {
  std::string bytes;
  Footprint footprint;
};

LoggedRecord logged_form(const Record& record);

/// Its pieces have their files again. The writes that have a recipe still lack theirs.
Record read_record(std::string_view bytes, RowFiles& files);

}  // namespace freshet
