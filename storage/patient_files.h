#pragma once

#include <memory>

namespace rocksdb {
class Env;
}

namespace freshet {

class DiskSpace;

/// Files for RocksDB whose writes outlast a full disk, by DiskSpace::insist(). A checkpoint can then be late, but does
/// not fail halfway. Only a compaction sees the error: RocksDB deletes its output, and tries again when there is room.
std::unique_ptr<rocksdb::Env> patient_files(DiskSpace& space);

}  // namespace freshet
