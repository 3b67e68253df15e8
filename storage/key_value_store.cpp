#include "storage/key_value_store.h"

#include <rocksdb/sst_file_writer.h>
#include <rocksdb/write_batch.h>

#include "storage/bytes.h"
#include "storage/file.h"
#include "storage/rocks.h"

namespace freshet {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;
constexpr size_t kMaxBatchBytes = 2 * kMegabyte;
constexpr size_t kMinTableFileBytes = kMegabyte;
constexpr size_t kMaxTableFileBytes = 64 * kMegabyte;
constexpr size_t kMinReclaimedBytes = kMegabyte;
constexpr std::string_view kTableSuffix = ".sst";

/// Sorted changes as a run of table files that do not overlap.
class TableFiles : public rocksdb::WriteBatch::Handler {
 public:
  TableFiles(rocksdb::DB& database, std::filesystem::path folder) : database_(database), folder_(std::move(folder)) {}

  void Put(const rocksdb::Slice& key, const rocksdb::Slice& value) override { check(file().Put(key, value)); }
  void Delete(const rocksdb::Slice& key) override { check(file().Delete(key)); }
  rocksdb::Status DeleteRangeCF(uint32_t /*family*/, const rocksdb::Slice& begin, const rocksdb::Slice& end) override {
    return file().DeleteRange(begin, end);
  }

  void finish_file_of(size_t least_bytes) {
    if (!file_ || file_->FileSize() < least_bytes) return;
    check(file_->Finish());
    file_.reset();
  }

  void ingest() {
    finish_file_of(0);
    rocksdb::IngestExternalFileOptions options;
    options.move_files = true;
    options.write_global_seqno = false;
    check(database_.IngestExternalFile(paths_, options));
  }

 private:
  rocksdb::SstFileWriter& file() {
    finish_file_of(kMaxTableFileBytes);
    if (!file_) {
      file_.emplace(rocksdb::EnvOptions(database_.GetDBOptions()), database_.GetOptions(), nullptr,
                    /*invalidate_page_cache=*/false);
      paths_.push_back(folder_ / numbered_name(paths_.size(), kTableSuffix));
      remove_file(paths_.back());  // A leftover may be a second name of a file that is in use.
      check(file_->Open(paths_.back()));
    }
    return *file_;
  }

  rocksdb::DB& database_;
  std::filesystem::path folder_;
  std::vector<std::string> paths_;
  std::optional<rocksdb::SstFileWriter> file_;
};

}  // namespace

class KeyValueStore::Update::Writer {
 public:
  explicit Writer(KeyValueStore& store) : store(store) {}

  /// Whether a change of this size goes to the files. The first that does takes the batch along.
  bool spills(size_t bytes) {
    if (!files && batch.GetDataSize() + bytes > kMaxBatchBytes) {
      check(batch.Iterate(&files.emplace(store.rocks_.database(), store.staging_)));
    }
    return files.has_value();
  }

  KeyValueStore& store;
  rocksdb::WriteBatch batch;
  std::optional<TableFiles> files;
};

KeyValueStore::Update::Update(KeyValueStore& store) : writer_(std::make_unique<Writer>(store)) {}
KeyValueStore::Update::~Update() = default;

void KeyValueStore::Update::put(std::string_view key, std::string_view value) {
  if (writer_->spills(key.size() + value.size())) return writer_->files->Put(key, value);
  check(writer_->batch.Put(key, value));
}

void KeyValueStore::Update::erase(std::string_view key) {
  if (writer_->spills(key.size())) return writer_->files->Delete(key);
  check(writer_->batch.Delete(key));
}

void KeyValueStore::Update::erase_range(std::string_view begin, std::string_view end) {
  check(writer_->spills(begin.size() + end.size()) ? writer_->files->DeleteRangeCF(0, begin, end)
                                                   : writer_->batch.DeleteRange(begin, end));
}

void KeyValueStore::Update::skip() {
  if (writer_->files) writer_->files->finish_file_of(kMinTableFileBytes);
}

void KeyValueStore::Update::commit() {
  if (writer_->files) return writer_->files->ingest();
  rocksdb::WriteOptions options;
  options.sync = true;
  writer_->store.rocks_.write(options, writer_->batch);
}

KeyValueStore::KeyValueStore(Rocks& rocks) : rocks_(rocks), staging_(rocks.folder() / "staging") {
  create_folder(staging_);
  for (const std::string& name : list_folder(staging_)) remove_file(staging_ / name);
}

std::optional<std::string> KeyValueStore::get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = rocks_.database().Get({}, key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status);
  return value;
}

void KeyValueStore::scan(std::string_view prefix,
                         const std::function<void(std::string_view key, std::string_view value)>& use) const {
  // With a bound, the iterator does not wade through erased records that follow.
  const std::string end = prefix_end(prefix);
  const rocksdb::Slice bound(end);
  rocksdb::ReadOptions options;
  if (!end.empty()) options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> records(rocks_.database().NewIterator(options));
  for (records->Seek(prefix); records->Valid(); records->Next()) {
    use(records->key().ToStringView().substr(prefix.size()), records->value().ToStringView());
  }
  check(records->status());
}

void KeyValueStore::reclaim(std::string_view begin, std::string_view end) {
  const rocksdb::Range range(begin, end);
  uint64_t bytes = 0;
  check(rocks_.database().GetApproximateSizes(&range, 1, &bytes));
  if (bytes < kMinReclaimedBytes) return;
  const rocksdb::Status status = rocks_.database().CompactRange({}, &range.start, &range.limit);
  if (!status.IsNoSpace() && !status.IsCompactionTooLarge()) check(status);
}

}  // namespace freshet
