#include "storage/patient_files.h"

#include <fcntl.h>
#include <rocksdb/file_system.h>

#include "storage/disk_space.h"

namespace freshet {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

/// No exception may pass through RocksDB.
IOStatus status_of(const auto& work) {
  try {
    work();
    return IOStatus::OK();
  } catch (...) {
    const Error error = current_error();
    return error.code == sqlstate::kDiskFull ? IOStatus::NoSpace(error.message) : IOStatus::IOError(error.message);
  }
}

/// Writes at offsets, so that a write which was cut short can be repeated.
class PatientFile : public rocksdb::FSWritableFile {
 public:
  PatientFile(File file, DiskSpace& space) : file_(std::move(file)), space_(space) {}

  using FSWritableFile::Append;
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    const auto write = [&] {
      file_.write(size_, data.ToStringView());
      size_ += data.size();
    };
    const bool is_compaction = GetIOPriority() == rocksdb::Env::IO_LOW;
    return status_of([&] { is_compaction ? write() : space_.insist(write); });
  }

  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return status_of([&] { file_.sync(); });
  }

  IOStatus RangeSync(uint64_t offset, uint64_t bytes, const IOOptions& /*options*/,
                     IODebugContext* /*debug*/) override {
    file_.start_writeback(offset, bytes);
    return IOStatus::OK();
  }

  IOStatus Flush(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return IOStatus::OK(); }

  IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    file_ = File();
    return IOStatus::OK();
  }

  bool IsSyncThreadSafe() const override { return true; }
  uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return size_; }

 private:
  File file_;
  DiskSpace& space_;
  uint64_t size_ = 0;
};

class PatientFileSystem : public rocksdb::FileSystemWrapper {
 public:
  explicit PatientFileSystem(DiskSpace& space) : FileSystemWrapper(FileSystem::Default()), space_(space) {}

  const char* Name() const override { return "PatientFileSystem"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& /*options*/,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, IODebugContext* /*debug*/) override {
    return insist([&] { *result = std::make_unique<PatientFile>(File(path, O_WRONLY | O_CREAT | O_TRUNC), space_); });
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return until_it_fits([&] { return target()->RenameFile(from, to, options, debug); });
  }

  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& options,
                    IODebugContext* debug) override {
    return until_it_fits([&] { return target()->LinkFile(from, to, options, debug); });
  }

 private:
  IOStatus insist(const std::function<void()>& write) {
    return status_of([&] { space_.insist(write); });
  }

  IOStatus until_it_fits(const std::function<IOStatus()>& call) {
    IOStatus status;
    insist([&] {
      status = call();
      if (status.IsNoSpace()) throw Error(sqlstate::kDiskFull, status.ToString());
    });
    return status;
  }

  DiskSpace& space_;
};

}  // namespace

std::unique_ptr<rocksdb::Env> patient_files(DiskSpace& space) {
  return rocksdb::NewCompositeEnv(std::make_shared<PatientFileSystem>(space));
}

}  // namespace freshet
