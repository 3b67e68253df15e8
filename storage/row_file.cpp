#include "storage/row_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace freshet {
namespace {

constexpr std::string_view kSuffix = ".rows";
constexpr uint64_t kWritebackBytes = uint64_t{4} << 20;

/// Writeback stays a step behind the end, where other threads may still be writing.
uint64_t writeback_end(uint64_t size) { return (std::max(size / kWritebackBytes, uint64_t{1}) - 1) * kWritebackBytes; }

}  // namespace

RowFile::~RowFile() {
  folder_.close(id_);
  for (const auto& [offset, bytes] : held_) folder_.held_bytes_ -= bytes.size();
  // If this fails, or a crash undoes it, the next recovery finds the file unclaimed.
  if (disposable_) ::unlink(folder_.path_of(id_).c_str());
}

std::filesystem::path RowFile::path() const { return folder_.path_of(id_); }

std::shared_ptr<const File> RowFile::open() const {
  auto file = folder_.open(id_, /*create=*/!exists_);
  exists_ = true;
  return file;
}

uint64_t RowFile::append(std::string_view bytes, Use use) {
  const bool is_decided = use == Use::Decided || !folder_.space_.is_serving();
  if (!is_decided) folder_.space_.require_room();
  const uint64_t offset = size_.fetch_add(bytes.size());
  std::shared_ptr<const File> file;
  try {
    file = open();
    file->write(offset, bytes);
  } catch (const Error& error) {
    if (!is_decided || error.code != sqlstate::kDiskFull) throw;
    hold(offset, bytes);
    ++changes_;
    return offset;
  }
  ++changes_;
  const uint64_t from = writeback_end(offset);
  const uint64_t to = writeback_end(offset + bytes.size());
  if (to > from) file->start_writeback(from, to - from);
  if (to > from && use == Use::Spare) file->evict_before(from);
  return offset;
}

void RowFile::hold(uint64_t offset, std::string_view bytes) {
  const std::scoped_lock lock(held_mutex_);
  held_.emplace(offset, bytes);
  folder_.held_bytes_ += bytes.size();
}

void RowFile::write_held() {
  const std::scoped_lock lock(held_mutex_);
  for (; !held_.empty(); held_.erase(held_.begin())) {
    const auto& [offset, bytes] = *held_.begin();
    open()->write(offset, bytes);
    folder_.held_bytes_ -= bytes.size();
  }
}

void RowFile::read(uint64_t offset, char* out, size_t bytes) const {
  const uint64_t end = offset + bytes;
  uint64_t at = offset;
  const auto read_file_until = [&](uint64_t stop) {
    if (at < stop) open()->read(at, out + (at - offset), stop - at);
    at = std::max(at, stop);
  };
  if (folder_.held_bytes_ > 0) {
    const std::scoped_lock lock(held_mutex_);
    auto part = held_.upper_bound(offset);
    if (part != held_.begin()) --part;
    for (; part != held_.end() && part->first < end; ++part) {
      const auto& [start, held] = *part;
      read_file_until(start);
      if (at < start + held.size()) at += held.copy(out + (at - offset), end - at, at - start);
    }
  }
  read_file_until(end);
}

void RowFile::sync() {
  const uint64_t wanted = changes_;
  const std::scoped_lock lock(sync_mutex_);
  if (sync_failure_) std::rethrow_exception(sync_failure_);
  if (synced_changes_ >= wanted) return;
  const auto file = open();
  const uint64_t covered = changes_;
  write_held();
  try {
    file->sync();
    if (synced_changes_ == 0) sync_folder(folder_.folder_);
  } catch (const Error&) {
    sync_failure_ = std::current_exception();
    throw;
  }
  synced_changes_ = covered;
}

RowFiles::RowFiles(const std::filesystem::path& folder, DiskSpace& space) : folder_(folder), space_(space) {
  create_folder(folder_);
  for (const uint64_t id : list_numbered(folder_, kSuffix)) {
    found_.emplace(id, nullptr);
    next_id_ = id + 1;
  }
}

RowFilePtr RowFiles::create() { return RowFilePtr(new RowFile(*this, next_id_++, 0, /*is_new=*/true)); }

RowFilePtr RowFiles::find(uint64_t id) {
  const std::scoped_lock lock(mutex_);
  const auto found = found_.find(id);
  if (found == found_.end()) {
    throw Error(sqlstate::kDataCorrupted, fmt::format("row file \"{}\" is missing", path_of(id).native()))
        .with_detail("Either it was deleted, or the folder of checkpoints has lost the one that made it needless.");
  }
  RowFilePtr& file = found->second;
  if (!file) file.reset(new RowFile(*this, id, File(path_of(id), O_RDONLY).size(), /*is_new=*/false));
  return file;
}

void RowFiles::remove_unclaimed() {
  std::map<uint64_t, RowFilePtr> found;
  {
    const std::scoped_lock lock(mutex_);
    found.swap(found_);
  }
  for (const auto& [id, file] : found) {
    if (!file) remove_file(path_of(id));
  }
}

std::filesystem::path RowFiles::path_of(uint64_t id) const { return folder_ / numbered_name(id, kSuffix); }

std::shared_ptr<const File> RowFiles::open(uint64_t id, bool create) {
  const std::scoped_lock lock(mutex_);
  auto entry = open_.find(id);
  if (entry == open_.end()) {
    if (open_.size() >= kMaxOpenFiles) {
      open_.erase(std::ranges::min_element(open_, {}, [](const auto& other) { return other.second.last_use; }));
    }
    entry = open_.emplace(id, OpenFile{std::make_shared<const File>(path_of(id), create ? O_RDWR | O_CREAT : O_RDWR)})
                .first;
  }
  entry->second.last_use = ++uses_;
  return entry->second.file;
}

void RowFiles::close(uint64_t id) {
  const std::scoped_lock lock(mutex_);
  open_.erase(id);
}

}  // namespace freshet
