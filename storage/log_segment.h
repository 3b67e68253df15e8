#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "storage/file.h"
#include "storage/log.h"

namespace freshet {

/// Writes one file of the log.
class SegmentWriter {
 public:
  /// Creates the file durably, in place of any that has its name. Its first record will be at `first`.
  SegmentWriter(const std::filesystem::path& path, LogPosition first);

  /// Writes the next records, and syncs.
  void write_group(std::span<const std::string> records);

  uint64_t size() const { return size_; }

 private:
  void write(std::string_view bytes);
  void flush();

  File file_;
  uint64_t salt_;
  LogPosition next_;
  uint64_t size_ = 0;         ///< Of what was written, without the padding.
  uint64_t padded_size_ = 0;  ///< Up to here the file is known to exist.
  std::string buffer_;
};

/// Syncs a segment, gives `use` its records up to the first that is not whole, and returns the position of that one.
/// Throws XX001 if what follows shows that it had been synced, and so cannot be a torn write.
LogPosition read_segment(const std::filesystem::path& path, LogPosition first,
                         const std::function<void(LogPosition, std::string_view record)>& use);

}  // namespace freshet
