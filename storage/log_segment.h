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

  /// Writes the next records, and syncs. After 53100 it may be called again with the same ones.
  void write_group(std::span<const std::string> records);

  uint64_t size() const { return size_; }

 private:
  void pad();

  File file_;
  uint64_t salt_;
  LogPosition next_;
  uint64_t size_ = 0;         ///< Of what was written, without the padding.
  uint64_t padded_size_ = 0;  ///< Up to here the file is known to exist.
  std::string buffer_;
};

/// Syncs a segment, gives `use` its records up to the first that is not whole, and returns the position of that one.
/// Throws XX001 if that cannot be a torn write: if it is not after `known_end`, or if what follows shows that it had
/// been synced.
LogPosition read_segment(const std::filesystem::path& path, LogPosition first, LogPosition known_end,
                         const std::function<void(LogPosition, std::string_view record)>& use);

}  // namespace freshet
