#pragma once

// For this folder's sources alone.

#include <rocksdb/db.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace freshet {

class DiskSpace;

/// Throws 58030, 53100 or XX001 unless all is well.
void check(const rocksdb::Status& status);

/// A file of pages, with the numbers of its first and its last.
struct PageFile {
  std::string name;
  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t bytes = 0;
  bool is_settled = false;  ///< RocksDB itself has no more to do with it.
};

/// The RocksDB database, with records in its default column family and pages in another. Safe on any thread.
class Rocks {
 public:
  Rocks(const std::filesystem::path& folder, DiskSpace& space);
  Rocks(const Rocks&) = delete;
  Rocks& operator=(const Rocks&) = delete;
  ~Rocks();

  const std::filesystem::path& folder() const { return folder_; }
  DiskSpace& space() const { return space_; }
  rocksdb::DB& database() const { return *database_; }
  rocksdb::ColumnFamilyHandle* pages() const { return families_.back(); }

  void write(const rocksdb::WriteOptions& options, rocksdb::WriteBatch& batch);
  void flush_pages();

  /// In order.
  std::vector<PageFile> page_files() const;

  /// Makes one file of neighbouring ones, with only the pages that are `kept`. One call at a time.
  void rewrite_pages(std::span<const PageFile> files, std::vector<uint64_t> kept);

  uint64_t memory_bytes() const;
  uint64_t disk_bytes() const;
  uint64_t stall_micros() const;

 private:
  class Sieve;
  class StallWatch;

  std::filesystem::path folder_;
  DiskSpace& space_;
  std::unique_ptr<rocksdb::Env> files_;
  std::unique_ptr<Sieve> sieve_;
  std::shared_ptr<StallWatch> stalls_;
  std::unique_ptr<rocksdb::DB> database_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

}  // namespace freshet
