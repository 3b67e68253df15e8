#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <limits>

namespace freshet::testing {

/// What a disk would hold after a power cut, if it kept only what POSIX promises: a file's bytes as of its last sync,
/// and a directory's entries as of that directory's last sync. Not safe on two threads at once.
///
/// The image of the folder `disk` is the folder `disk.synced`. For each inode N it holds
///   N.pin    a hard link, which keeps the number from being reused
///   N.bytes  a file's synced bytes
///   N.names  a directory's synced entries, a line each: 'd' or 'f', the inode, a space and the name
class DurableImage {
 public:
  /// The part of a file that has been written since its last sync.
  struct Range {
    off_t begin = 0;
    off_t end = std::numeric_limits<off_t>::max();
  };

  explicit DurableImage(std::filesystem::path disk) : disk_(std::move(disk)), image_(disk_.string() + ".synced") {}

  bool exists() const { return std::filesystem::exists(image_); }

  /// Starts again, taking all that is on the disk as synced.
  void sync_everything() const;

  /// Bytes beyond the size at the last sync always count as written.
  void sync_file(const std::filesystem::path& file, Range written) const;
  void sync_directory(const std::filesystem::path& directory) const;

  /// Replaces what is on the disk with what was synced. Nothing may be using it.
  void cut_power() const;

 private:
  std::filesystem::path entry(ino_t inode, const char* suffix) const;
  ino_t pin(const std::filesystem::path& file) const;
  void restore(ino_t directory, const std::filesystem::path& into) const;

  std::filesystem::path disk_;
  std::filesystem::path image_;
};

}  // namespace freshet::testing
