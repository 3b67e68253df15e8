#pragma once

#include "storage/file.h"
#include "storage/log.h"

namespace freshet {

/// The file END beside the segments: a position that the log is known to have reached. Without it, damage to the last
/// records, or the loss of the last segment, would look like a torn write.
///
/// It is written after each sync of the log and needs none of its own: an older value is true as well.
class LogEnd {
 public:
  /// 0 if there is no file. Throws XX001 if it is damaged.
  static LogPosition read(const std::filesystem::path& folder);

  /// Writes the file durably.
  LogEnd(const std::filesystem::path& folder, LogPosition durable);

  void raise_to(LogPosition durable) const;

 private:
  File file_;
};

}  // namespace freshet
