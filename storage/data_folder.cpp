#include "storage/data_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

// FORMAT is one line, such as "freshet 2". It is written first, so a folder without it holds no data.

namespace freshet {
namespace {

constexpr std::string_view kLockName = "LOCK";
constexpr std::string_view kFormatName = "FORMAT";
constexpr std::string_view kNewFormatName = "FORMAT.new";
constexpr std::string_view kUnfinishedName = "UNFINISHED-BACKUP";
constexpr std::string_view kLostAndFound = "lost+found";
constexpr uint64_t kMaxFormatBytes = 64;
constexpr uint64_t kCopiedBlockBytes = uint64_t{1} << 20;

std::string format_line() { return fmt::format("freshet {}\n", DataFolder::kFormatVersion); }

void check_format(const std::filesystem::path& folder) {
  const File file(folder / kFormatName, O_RDONLY);
  if (file.size() <= kMaxFormatBytes && file.read_all() == format_line()) return;
  throw Error(sqlstate::kObjectNotInPrerequisiteState,
              fmt::format("data folder \"{}\" has an unknown format", folder.native()))
      .with_detail(fmt::format("Its FORMAT file does not say \"freshet {}\".", DataFolder::kFormatVersion))
      .with_hint("Use the version of Freshet that wrote it. If that is this one, the file is damaged.");
}

/// Returns false for a folder that is yet to be set up, and throws for one that cannot be used.
bool is_set_up(const std::filesystem::path& folder) {
  const std::vector<std::string> names = list_folder(folder);
  if (std::ranges::find(names, kFormatName) != names.end()) {
    check_format(folder);
    return true;
  }
  if (std::ranges::find(names, kUnfinishedName) != names.end()) {
    throw Error(sqlstate::kObjectNotInPrerequisiteState,
                fmt::format("\"{}\" is a backup that was not finished", folder.native()))
        .with_hint("Use another backup.");
  }
  for (const std::string& name : names) {
    if (name == kLockName || name == kNewFormatName || name == kLostAndFound) continue;
    throw Error(sqlstate::kObjectNotInPrerequisiteState,
                fmt::format("\"{}\" is not empty and is not a Freshet data folder", folder.native()))
        .with_detail(fmt::format("It holds \"{}\" but no FORMAT file.", name))
        .with_hint("Name a new or empty folder.");
  }
  return false;
}

void write_format(const std::filesystem::path& folder) {
  const File file(folder / kNewFormatName, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(0, format_line());
  file.sync();
  rename_file(folder / kNewFormatName, folder / kFormatName);
  sync_folder(folder);
}

Error bad_target(const std::filesystem::path& path, std::string_view problem, std::string hint) {
  return Error(sqlstate::kInvalidParameterValue, fmt::format("backup folder \"{}\" {}", path.native(), problem))
      .with_hint(std::move(hint));
}

/// With no links and no dots, so that it can be compared.
std::filesystem::path checked_target(const std::filesystem::path& original, const std::filesystem::path& given) {
  if (!given.is_absolute()) throw bad_target(given, "is not an absolute path", "Give a path on the server's machine.");
  std::error_code failure;
  // Twice, since ".." after a missing folder can lead back to a link.
  std::filesystem::path path = std::filesystem::weakly_canonical(given, failure);
  if (!failure) path = std::filesystem::weakly_canonical(path, failure);
  if (failure) throw bad_target(given, "cannot be used: " + failure.message(), "Name a new or empty folder.");
  if (!path.has_filename()) path = path.parent_path();
  for (std::filesystem::path above = path;; above = above.parent_path()) {
    if (std::filesystem::equivalent(above, original, failure)) {
      throw bad_target(given, "is inside the data folder", "Name a folder elsewhere, best on another disk.");
    }
    if (above == above.parent_path()) return path;
  }
}

bool are_on_one_disk(const std::filesystem::path& a, const std::filesystem::path& b) {
  struct stat of_a{};
  struct stat of_b{};
  return ::stat(a.c_str(), &of_a) == 0 && ::stat(b.c_str(), &of_b) == 0 && of_a.st_dev == of_b.st_dev;
}

}  // namespace

DataFolder::DataFolder(const std::filesystem::path& path, std::optional<uint64_t> reserve_bytes) : path_(path) {
  create_folder(path_);
  is_set_up(path_);  // Before the lock too, so that a folder that is refused is left untouched.
  lock_ = File(path_ / kLockName, O_RDWR | O_CREAT);
  if (!lock_.try_lock()) {
    throw Error(sqlstate::kObjectInUse, fmt::format("data folder \"{}\" is in use by another process", path_.native()))
        .with_hint("Stop the other server, or name another folder.");
  }
  if (!is_set_up(path_)) write_format(path_);
  for (const auto& folder : {log(), rows(), checkpoints()}) create_folder(folder);
  sync_folder(path_);  // An earlier start may have been killed between making a name and syncing it.
  space_ = std::make_unique<DiskSpace>(path_, reserve_bytes);
}

FolderCopy::FolderCopy(const DataFolder& original, const std::filesystem::path& path)
    : original_(original), path_(checked_target(original.path(), path)) {
  static std::mutex claiming;  // Two backups may name one folder.
  const std::scoped_lock lock(claiming);
  create_folder(path_);
  if (std::ranges::any_of(list_folder(path_), [](const std::string& name) { return name != kLostAndFound; })) {
    throw bad_target(path, "is not empty", "Name a new or empty folder.");
  }
  std::error_code failure;
  std::filesystem::permissions(path_, std::filesystem::perms::owner_all, failure);
  if (failure) throw bad_target(path, "cannot be made private: " + failure.message(), "Name a new folder inside it.");
  shares_disk_ = are_on_one_disk(original.path(), path_);
  if (shares_disk_) original.space().require_room();
  const File mark(path_ / kUnfinishedName, O_WRONLY | O_CREAT | O_EXCL);
}

FolderCopy::~FolderCopy() {
  if (is_finished_) return;
  std::error_code failure;
  for (const auto& folder : folders()) {
    if (!failure) std::filesystem::remove_all(folder, failure);
  }
  if (!failure) std::filesystem::remove(path_ / kUnfinishedName, failure);
}

std::filesystem::path FolderCopy::place_of(const std::filesystem::path& original) const {
  return path_ / original.lexically_relative(original_.path());
}

std::vector<std::filesystem::path> FolderCopy::folders() const {
  return {place_of(original_.log()), place_of(original_.rows()), place_of(original_.checkpoints()),
          place_of(original_.restored_sinks())};
}

File FolderCopy::create(const std::filesystem::path& original) const {
  create_folder(place_of(original).parent_path());
  return {place_of(original), O_WRONLY | O_CREAT | O_EXCL};
}

void FolderCopy::add_contents(const std::filesystem::path& original, std::string_view contents) const {
  const File to = create(original);
  to.write(0, contents);
  to.sync();
}

void FolderCopy::add(const std::filesystem::path& original, std::optional<uint64_t> bytes,
                     const std::function<void()>& between_blocks) const {
  const File from(original, O_RDONLY);
  const File to = create(original);
  std::string block;
  for (uint64_t offset = 0, size = bytes.value_or(from.size()); offset < size; offset += block.size()) {
    between_blocks();
    if (shares_disk_) original_.space().require_room();
    block.resize(std::min(kCopiedBlockBytes, size - offset));
    from.read(offset, block.data(), block.size());
    to.write(offset, block);
    to.start_writeback(offset, block.size());  // So that the sync is short, and holds up no sync of the log.
  }
  to.sync();
  to.evict_before(to.size());
}

void FolderCopy::finish() {
  for (const auto& folder : folders()) {
    create_folder(folder);
    sync_folder(folder);
  }
  const File mark(path_ / kUnfinishedName, O_WRONLY);
  mark.write(0, format_line());
  mark.sync();
  sync_folder(path_);
  rename_file(path_ / kUnfinishedName, path_ / kFormatName);
  is_finished_ = true;
  sync_folder(path_);
}

}  // namespace freshet
