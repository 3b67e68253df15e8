#pragma once

#include <filesystem>
#include <memory>

#include "storage/disk_space.h"

namespace freshet {

/// A data folder that this process alone has open. It holds the files FORMAT, LOCK and BALLAST, and the folders below.
class DataFolder {
 public:
  static constexpr int kFormatVersion = 2;

  /// Creates the folder, durably, if it is missing or empty. Throws if another process has it, if it holds something
  /// else, or if its format is unknown.
  explicit DataFolder(const std::filesystem::path& path, std::optional<uint64_t> reserve_bytes = std::nullopt);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path log() const { return path_ / "log"; }
  std::filesystem::path rows() const { return path_ / "rows"; }
  std::filesystem::path checkpoints() const { return path_ / "checkpoints"; }
  std::filesystem::path restored_sinks() const { return path_ / "restored"; }  ///< Only in a backup.
  DiskSpace& space() const { return *space_; }

 private:
  std::filesystem::path path_;
  File lock_;
  std::unique_ptr<DiskSpace> space_;
};

/// A copy of a data folder in the making. Until finish(), it has a mark in place of FORMAT, which no DataFolder opens.
class FolderCopy {
 public:
  /// Throws unless `path` is absolute, outside of `original`, and missing or empty. Only its owner can enter it then.
  FolderCopy(const DataFolder& original, const std::filesystem::path& path);
  FolderCopy(const FolderCopy&) = delete;
  FolderCopy& operator=(const FolderCopy&) = delete;

  /// Empties the folder again, unless it is finished.
  ~FolderCopy();

  /// The place in the copy of a file or folder of the original.
  std::filesystem::path place_of(const std::filesystem::path& original) const;

  /// Copies a file, or its first `bytes`. Calls `between_blocks`, which may throw. On the original's disk, it leaves
  /// the reserve alone.
  void add(const std::filesystem::path& original, std::optional<uint64_t> bytes,
           const std::function<void()>& between_blocks) const;
  void add_contents(const std::filesystem::path& original, std::string_view contents) const;

  /// Makes all names durable, and then turns the mark into FORMAT.
  void finish();

 private:
  std::vector<std::filesystem::path> folders() const;
  File create(const std::filesystem::path& original) const;

  const DataFolder& original_;
  std::filesystem::path path_;
  bool shares_disk_ = false;
  bool is_finished_ = false;
};

}  // namespace freshet
