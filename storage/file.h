#pragma once

// Plain file I/O. Everything here throws 58030, or 53100 when the disk is full, with the path. A write that got
// 53100 may be repeated. A sync may not, since the kernel reports lost bytes only once, so it never gives that code.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"

namespace freshet {

struct DiskSize {
  uint64_t total = 0;
  uint64_t free = 0;  ///< For a user who is not root.
};

/// An open descriptor. Its methods are safe on any thread.
class File {
 public:
  File() = default;

  /// `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  uint64_t size() const;

  /// Of the file system that it is on.
  DiskSize disk_size() const;

  /// Throws XX001 if the file is too short.
  void read(uint64_t offset, char* out, size_t bytes) const;
  std::string read_all() const;
  void write(uint64_t offset, std::string_view bytes) const;

  /// Takes room on the disk for a range, without writing it where the file system allows.
  void allocate(uint64_t offset, uint64_t bytes) const;

  /// Makes the contents durable, but not the name: see sync_folder().
  void sync() const;

  /// A hint that starts writing a range to the disk, and does not wait.
  void start_writeback(uint64_t offset, uint64_t bytes) const;

  /// Frees the cached pages before `end` that have reached the disk.
  void evict_before(uint64_t end) const;

  /// Takes an exclusive lock that lasts until the file is closed. Returns false if another has it.
  bool try_lock() const;

 private:
  friend void sync_folder(const std::filesystem::path& folder);

  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);

/// Creates a folder and its parents, durably, where they are missing.
void create_folder(const std::filesystem::path& folder);

std::vector<std::string> list_folder(const std::filesystem::path& folder);
void rename_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// A file that is missing is no error.
void remove_file(const std::filesystem::path& path);

/// A name such as 00000000000000000042.log, so that names sort as their numbers do.
std::string numbered_name(uint64_t number, std::string_view suffix);

/// The numbers of the files in a folder that have such names, ascending.
std::vector<uint64_t> list_numbered(const std::filesystem::path& folder, std::string_view suffix);

/// The XX001 error for a file.
Error damaged(const std::filesystem::path& path, std::string_view problem);

}  // namespace freshet
