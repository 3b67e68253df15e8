#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "storage/disk_space.h"

namespace freshet {

class RowFiles;

/// An append-only file of chunks: a staged write, or a part of a stream's retained rows.
/// Every method is safe on any thread, and throws 58030 or 53100 with the path.
class RowFile {
 public:
  ~RowFile();

  uint64_t id() const { return id_; }
  std::filesystem::path path() const;

  /// Counts appends that are still under way.
  uint64_t size() const { return size_; }

  /// What becomes of appended bytes, which decides where the kernel should keep them.
  enum class Use : uint8_t {
    Kept,     ///< Synced, and read again.
    Spare,    ///< Seldom read: they leave the cache once they are on disk.
    Decided,  ///< As Kept, but past refusing. If the disk is full, they are held in memory until a sync.
  };

  /// Returns the offset at which the bytes lie. Throws 53100 if the disk is down to its reserve, unless they are
  /// Decided, as all are in a recovery.
  uint64_t append(std::string_view bytes, Use use = Use::Kept);

  /// Throws XX001 if the file is too short.
  void read(uint64_t offset, char* out, size_t bytes) const;

  /// Makes what was appended before the call durable, and the file's name too. Free if nothing is new.
  /// After 53100 it may be called again.
  void sync();

  /// Whether the file is deleted when its last reference goes. True for a new file, so that an abandoned write leaves
  /// nothing; false for one that was found on disk.
  void set_disposable(bool disposable) { disposable_ = disposable; }

 private:
  friend class RowFiles;

  RowFile(RowFiles& folder, uint64_t id, uint64_t size, bool is_new)
      : folder_(folder), id_(id), size_(size), changes_(is_new ? 1 : 0), disposable_(is_new), exists_(!is_new) {}

  std::shared_ptr<const File> open() const;
  void hold(uint64_t offset, std::string_view bytes);
  void write_held();

  RowFiles& folder_;
  const uint64_t id_;
  std::atomic<uint64_t> size_;
  std::atomic<uint64_t> changes_;  ///< Counts the file's creation and finished appends.
  std::atomic<bool> disposable_;
  mutable std::atomic<bool> exists_;  ///< Even a name needs room, so the first use makes it.

  mutable std::mutex held_mutex_;
  std::map<uint64_t, std::string> held_;  ///< By offset.

  std::mutex sync_mutex_;  ///< Guards the two below.
  uint64_t synced_changes_ = 0;
  std::exception_ptr sync_failure_;  ///< Kept, because the kernel reports a lost write only once.
};

using RowFilePtr = std::shared_ptr<RowFile>;

/// The folder of row files. It outlives them. Only a bounded number of descriptors are open at a time.
class RowFiles {
 public:
  static constexpr size_t kMaxOpenFiles = 64;

  explicit RowFiles(const std::filesystem::path& folder, DiskSpace& space = DiskSpace::unmanaged());

  DiskSpace& space() const { return space_; }

  /// Of all files: the bytes that are in memory for lack of room.
  uint64_t held_bytes() const { return held_bytes_; }

  /// An empty file with an id above all that were on disk or have been given. Safe on any thread.
  RowFilePtr create();

  /// For recovery: a file that was on disk at the start, the same object every time. Throws XX001 if it is missing.
  RowFilePtr find(uint64_t id);

  /// Ends recovery: deletes the files that were on disk and that find() was not asked for, and drops its own
  /// references to the others.
  void remove_unclaimed();

 private:
  friend class RowFile;

  struct OpenFile {
    std::shared_ptr<const File> file;  ///< Shared, so that a call in progress keeps its descriptor.
    uint64_t last_use = 0;
  };

  std::filesystem::path path_of(uint64_t id) const;
  std::shared_ptr<const File> open(uint64_t id, bool create);
  void close(uint64_t id);

  const std::filesystem::path folder_;
  DiskSpace& space_;
  std::atomic<uint64_t> next_id_ = 1;
  std::atomic<uint64_t> held_bytes_ = 0;

  std::mutex mutex_;  ///< Guards the rest.
  std::map<uint64_t, OpenFile> open_;
  uint64_t uses_ = 0;
  std::map<uint64_t, RowFilePtr> found_;  ///< Null until claimed. Last, since a RowFile's destructor uses the others.
};

}  // namespace freshet
