#include "storage/rocks.h"

#include <rocksdb/compaction_filter.h>
#include <rocksdb/convenience.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>

#include "common/logging.h"
#include "storage/bytes.h"
#include "storage/file.h"
#include "storage/memory_budget.h"
#include "storage/patient_files.h"

namespace freshet {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;
constexpr int kPageBuffers = 3;
constexpr int kSettledLevel = 1;

uint64_t number_in(std::string_view key) { return head_of<uint64_t>(key, 0); }

int files_to_keep_open() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::clamp<rlim_t>(limit.rlim_cur / 4, 64, 65'536));
}

/// Puts RocksDB's messages in the server's log. With a file of its own, one that cannot be written trips an assertion.
class Messages : public rocksdb::Logger {
 public:
  Messages() : Logger(rocksdb::WARN_LEVEL) {}

  void Logv(const char* /*format*/, va_list /*arguments*/) override {}  // Only the header comes this way.

  void Logv(rocksdb::InfoLogLevel level, const char* format, va_list arguments) override {
    if (level < rocksdb::WARN_LEVEL || level == rocksdb::HEADER_LEVEL) return;
    std::array<char, 1024> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    logging::write(level == rocksdb::WARN_LEVEL ? logging::Level::Debug : logging::Level::Warning, "RocksDB reports",
                   {{"text", text.data()}});
  }
};

rocksdb::DBOptions database_options() {
  rocksdb::DBOptions options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.max_background_jobs = 2;
  options.max_file_opening_threads = 1;
  options.max_open_files = files_to_keep_open();
  options.allow_fallocate = false;
  options.bytes_per_sync = 4 * kMegabyte;
  options.max_manifest_file_size = 4 * kMegabyte;
  options.max_total_wal_size = 16 * kMegabyte;
  options.avoid_flush_during_shutdown = true;  // Pages that no checkpoint has synced are of no use afterwards.
  // A torn write leaves the checkpoint before it. So does damage to RocksDB's log, and then the input log either
  // replays from there or reports the gap.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;

  options.info_log = std::make_shared<Messages>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

/// There is no block cache: records are read once, at recovery, and pages have a cache of their own.
rocksdb::ColumnFamilyOptions family_options(size_t block_bytes) {
  rocksdb::ColumnFamilyOptions options;
  options.compression = rocksdb::kNoCompression;  // The workers have better uses for the processor.
  // One large update may bring dozens of files to level 0, and they do not overlap.
  options.level0_slowdown_writes_trigger = 100;
  options.level0_stop_writes_trigger = 200;
  rocksdb::BlockBasedTableOptions table;
  table.no_block_cache = true;
  table.block_size = block_bytes;
  table.index_block_restart_interval = 8;
  table.checksum = rocksdb::kXXH3;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

rocksdb::ColumnFamilyOptions record_options() {
  rocksdb::ColumnFamilyOptions options = family_options(size_t{32} << 10);
  options.write_buffer_size = 4 * kMegabyte;
  options.level_compaction_dynamic_level_bytes = true;
  return options;
}

/// A page has a block to itself. A new file overlaps no other, and moves to the last level as it is.
rocksdb::ColumnFamilyOptions page_options(const rocksdb::CompactionFilter& sieve) {
  rocksdb::ColumnFamilyOptions options = family_options(512);
  options.write_buffer_size = std::clamp<size_t>(memory_usage().budget / 32, 4 * kMegabyte, 32 * kMegabyte);
  options.max_write_buffer_number = kPageBuffers;
  options.num_levels = kSettledLevel + 1;
  options.level0_file_num_compaction_trigger = 1;
  options.ttl = 0;
  options.periodic_compaction_seconds = 0;
  options.compaction_filter = &sieve;
  return options;
}

}  // namespace

void check(const rocksdb::Status& status) {
  if (status.ok()) return;
  const sqlstate::Code code = status.IsNoSpace()      ? sqlstate::kDiskFull
                              : status.IsCorruption() ? sqlstate::kDataCorrupted
                                                      : sqlstate::kIoError;
  throw Error(code, "the checkpoint store failed: " + status.ToString());
}

/// Drops the pages of a range that are not listed. Those are dead for good, so it may apply to any compaction.
class Rocks::Sieve : public rocksdb::CompactionFilter {
 public:
  void set(uint64_t begin, uint64_t end, std::vector<uint64_t> kept) {
    std::ranges::sort(kept);
    const std::scoped_lock lock(mutex_);
    begin_ = begin;
    end_ = end;
    kept_ = std::move(kept);
  }

  bool Filter(int /*level*/, const rocksdb::Slice& key, const rocksdb::Slice& /*value*/, std::string* /*new_value*/,
              bool* /*changed*/) const override {
    const uint64_t number = number_in(key.ToStringView());
    const std::scoped_lock lock(mutex_);
    return number >= begin_ && number < end_ && !std::ranges::binary_search(kept_, number);
  }
  const char* Name() const override { return "freshet.pages"; }

 private:
  mutable std::mutex mutex_;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  std::vector<uint64_t> kept_;
};

/// Adds up the time for which RocksDB holds writes back.
class Rocks::StallWatch : public rocksdb::EventListener {
 public:
  void OnStallConditionsChanged(const rocksdb::WriteStallInfo& change) override {
    const auto is_stalled = [](auto condition) { return condition != rocksdb::WriteStallCondition::kNormal; };
    const std::scoped_lock lock(mutex_);
    catch_up();
    stalled_families_ += int{is_stalled(change.condition.cur)} - int{is_stalled(change.condition.prev)};
  }

  uint64_t micros() {
    const std::scoped_lock lock(mutex_);
    catch_up();
    return static_cast<uint64_t>(std::chrono::duration_cast<std::chrono::microseconds>(total_).count());
  }

 private:
  void catch_up() {
    const auto now = std::chrono::steady_clock::now();
    if (stalled_families_ > 0) total_ += now - counted_until_;
    counted_until_ = now;
  }

  std::mutex mutex_;
  int stalled_families_ = 0;
  std::chrono::steady_clock::time_point counted_until_;
  std::chrono::steady_clock::duration total_{};
};

Rocks::Rocks(const std::filesystem::path& folder, DiskSpace& space)
    : folder_(folder),
      space_(space),
      files_(patient_files(space)),
      sieve_(std::make_unique<Sieve>()),
      stalls_(std::make_shared<StallWatch>()) {
  create_folder(folder);
  rocksdb::DBOptions options = database_options();
  options.env = files_.get();
  options.listeners.push_back(stalls_);
  rocksdb::DB* database = nullptr;
  check(rocksdb::DB::Open(options, folder,
                          {{rocksdb::kDefaultColumnFamilyName, record_options()}, {"pages", page_options(*sieve_)}},
                          &families_, &database));
  database_.reset(database);
}

Rocks::~Rocks() {
  for (rocksdb::ColumnFamilyHandle* family : families_) database_->DestroyColumnFamilyHandle(family);
}

void Rocks::write(const rocksdb::WriteOptions& options, rocksdb::WriteBatch& batch) {
  check(database_->Write(options, &batch));
}

void Rocks::flush_pages() { check(database_->Flush({}, pages())); }

std::vector<PageFile> Rocks::page_files() const {
  rocksdb::ColumnFamilyMetaData family;
  database_->GetColumnFamilyMetaData(pages(), &family);
  std::vector<PageFile> files;
  for (const rocksdb::LevelMetaData& level : family.levels) {
    for (const rocksdb::SstFileMetaData& file : level.files) {
      files.push_back({file.name, number_in(file.smallestkey), number_in(file.largestkey), file.size,
                       level.level == kSettledLevel && !file.being_compacted});
    }
  }
  std::ranges::sort(files, {}, &PageFile::first);
  return files;
}

void Rocks::rewrite_pages(std::span<const PageFile> files, std::vector<uint64_t> kept) {
  const uint64_t begin = files.front().first;
  const uint64_t end = files.back().last + 1;
  if (kept.empty()) {
    const uint64_t bounds[] = {swap_bytes(begin), swap_bytes(end)};
    const rocksdb::Slice from = bytes_of(bounds[0]);
    const rocksdb::Slice to = bytes_of(bounds[1]);
    return check(rocksdb::DeleteFilesInRange(database_.get(), pages(), &from, &to, /*include_end=*/false));
  }
  sieve_->set(begin, end, std::move(kept));
  std::vector<std::string> names;
  for (const PageFile& file : files) names.push_back(file.name);
  rocksdb::CompactionOptions options;
  options.compression = rocksdb::kNoCompression;
  check(database_->CompactFiles(options, pages(), names, kSettledLevel));
}

uint64_t Rocks::memory_bytes() const {
  uint64_t total = 0;
  for (const std::string& property :
       {rocksdb::DB::Properties::kSizeAllMemTables, rocksdb::DB::Properties::kEstimateTableReadersMem}) {
    if (uint64_t bytes = 0; database_->GetAggregatedIntProperty(property, &bytes)) total += bytes;
  }
  return total;
}

uint64_t Rocks::disk_bytes() const {
  uint64_t bytes = 0;
  database_->GetAggregatedIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  return bytes;
}

uint64_t Rocks::stall_micros() const { return stalls_->micros(); }

}  // namespace freshet
