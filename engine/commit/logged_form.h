#pragma once

// Records as the log holds them: without the rows that lie in files, or that a source can give again.

#include "engine/commit/record.h"

namespace freshet {

struct LoggedRecord {
  std::string bytes;
  std::vector<RowFilePtr> files;  ///< That it refers to.
  uint64_t replay_bytes = 0;      ///< All that a replay of it would read.
};

LoggedRecord logged_form(const Record& record);

/// Its pieces have their files again. The writes that have a recipe still lack theirs.
Record read_record(std::string_view bytes, RowFiles& files);

}  // namespace freshet
