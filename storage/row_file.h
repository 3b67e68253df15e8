#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace freshet {

/// An append-only file of chunks: a staged write, or a part of a stream's retained rows.
/// Every method is safe on any thread, and throws 58030 or 53100 with the path.
class RowFile {
 public:
  uint64_t id() const;
  uint64_t size() const;

  /// Returns the offset at which the bytes lie.
  uint64_t append(std::string_view bytes);

  /// Throws XX001 if the file is too short.
  void read(uint64_t offset, char* out, size_t bytes) const;

  /// Makes what was appended before the call durable, and the file's name too. Free if nothing is new.
  void sync();

  /// Whether the file is deleted when its last reference goes. True for a new file, so that an abandoned write leaves
  /// nothing; false for one that was found on disk.
  void set_disposable(bool disposable);
};

using RowFilePtr = std::shared_ptr<RowFile>;

/// The folder of row files. It outlives them. Only a bounded number of descriptors are open at a time.
class RowFiles {
 public:
  explicit RowFiles(const std::filesystem::path& folder);

  /// An empty file with an id above all that were on disk or have been given. Safe on any thread.
  RowFilePtr create();

  /// For recovery: a file that was on disk at the start, the same object every time. Throws XX001 if it is missing.
  RowFilePtr find(uint64_t id);

  /// Ends recovery: deletes the files that were on disk and that find() was not asked for, and drops its own
  /// references to the others.
  void remove_unclaimed();
};

}  // namespace freshet
