#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/row_file.h"

namespace freshet {

/// Counts the records of the log, from 1.
using LogPosition = uint64_t;

/// The input log: checksummed records in segment files. A thread of its own writes and syncs, so one sync covers all
/// records that gathered during the last one. Every method is safe on any thread.
class Log {
 public:
  /// Gives `replay` each record after `checkpointed`, in order, and is then ready to append. All that was replayed is
  /// durable by then. A torn tail is dropped; other damage, or a gap, throws XX001.
  Log(const std::filesystem::path& folder, LogPosition checkpointed,
      const std::function<void(std::string_view record)>& replay);

  /// Syncs what was appended.
  ~Log();

  /// Returns at once unless too much is waiting to be written. `files` hold rows that the record refers to: they are
  /// made durable before any byte of it is written. Throws if the log has failed.
  LogPosition append(std::string record, std::vector<RowFilePtr> files);

  /// The last record appended, or replayed, or else `checkpointed`.
  LogPosition end() const;

  /// Throws the I/O error if the log failed before it got there. After one failure nothing more is written.
  void wait_until_durable(LogPosition position);

  /// Deletes the segments that hold no record after `checkpointed`.
  void trim(LogPosition checkpointed);
};

}  // namespace freshet
