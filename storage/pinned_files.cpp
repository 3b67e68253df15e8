#include "storage/pinned_files.h"

#include "storage/rocks.h"

namespace freshet {

PinnedFiles::PinnedFiles(rocksdb::DB& database) : database_(database) {
  check(database_.DisableFileDeletions());
  try {
    rocksdb::LiveFilesStorageInfoOptions options;
    options.wal_size_for_flush = UINT64_MAX;  // A flush would need room on the disk.
    std::vector<rocksdb::LiveFileStorageInfo> files;
    check(database_.GetLiveFilesStorageInfo(options, &files));
    for (const rocksdb::LiveFileStorageInfo& file : files) {
      items_.push_back(
          {std::filesystem::path(file.directory) / file.relative_filename, file.size, file.replacement_contents});
    }
  } catch (...) {
    database_.EnableFileDeletions(/*force=*/false).PermitUncheckedError();
    throw;
  }
}

PinnedFiles::~PinnedFiles() { database_.EnableFileDeletions(/*force=*/false).PermitUncheckedError(); }

}  // namespace freshet
