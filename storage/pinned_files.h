#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace rocksdb {
class DB;
}

namespace freshet {

/// The files that make up RocksDB at one moment. It goes on writing, but deletes nothing while this lives.
class PinnedFiles {
 public:
  struct Item {
    std::filesystem::path path;
    uint64_t bytes = 0;    ///< The file may grow, and only so much of it belongs to that moment.
    std::string contents;  ///< If the file may be replaced: what it held.
  };

  explicit PinnedFiles(rocksdb::DB& database);
  PinnedFiles(const PinnedFiles&) = delete;
  PinnedFiles& operator=(const PinnedFiles&) = delete;
  ~PinnedFiles();

  const std::vector<Item>& items() const { return items_; }

 private:
  rocksdb::DB& database_;
  std::vector<Item> items_;
};

}  // namespace freshet
