#pragma once

#include <filesystem>

#include "storage/file.h"

namespace freshet {

/// A data folder that this process alone has open. It holds the files FORMAT and LOCK, and the three folders below.
class DataFolder {
 public:
  static constexpr int kFormatVersion = 1;

  /// Creates the folder, durably, if it is missing or empty. Throws if another process has it, if it holds something
  /// else, or if its format is unknown.
  explicit DataFolder(const std::filesystem::path& path);

  std::filesystem::path log() const { return path_ / "log"; }
  std::filesystem::path rows() const { return path_ / "rows"; }
  std::filesystem::path checkpoints() const { return path_ / "checkpoints"; }

 private:
  std::filesystem::path path_;
  File lock_;
};

}  // namespace freshet
