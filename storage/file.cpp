#include "storage/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <system_error>

namespace freshet {
namespace {

[[noreturn]] void fail(std::string_view action, const std::filesystem::path& path, int code = errno,
                       sqlstate::Code if_full = sqlstate::kDiskFull) {
  throw Error(code == ENOSPC || code == EDQUOT ? if_full : sqlstate::kIoError,
              fmt::format("could not {} \"{}\": {}", action, path.native(), std::generic_category().message(code)));
}

auto uninterrupted(const auto& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

File::File(std::filesystem::path path, int flags) : path_(std::move(path)) {
  descriptor_ = uninterrupted([&] { return ::open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR); });
  if (descriptor_ < 0) fail("open", path_);
}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  path_.swap(other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail("stat file", path_);
  return static_cast<uint64_t>(status.st_size);
}

DiskSize File::disk_size() const {
  struct statvfs status{};
  if (uninterrupted([&] { return ::fstatvfs(descriptor_, &status); }) != 0) fail("measure the disk of", path_);
  return {.total = status.f_blocks * status.f_frsize, .free = status.f_bavail * status.f_frsize};
}

void File::read(uint64_t offset, char* out, size_t bytes) const {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = uninterrupted(
        [&] { return ::pread(descriptor_, out + done, bytes - done, static_cast<off_t>(offset + done)); });
    if (count < 0) fail("read file", path_);
    if (count == 0) throw damaged(path_, fmt::format("it ends before byte {}", offset + bytes));
    done += static_cast<size_t>(count);
  }
}

std::string File::read_all() const {
  std::string bytes(size(), '\0');
  read(0, bytes.data(), bytes.size());
  return bytes;
}

void File::write(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        uninterrupted([&] { return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (count <= 0) fail("write to file", path_, count < 0 ? errno : ENOSPC);
    bytes.remove_prefix(static_cast<size_t>(count));
    offset += static_cast<uint64_t>(count);
  }
}

void File::allocate(uint64_t offset, uint64_t bytes) const {
  int code = EINTR;
  while (code == EINTR) code = ::posix_fallocate(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes));
  if (code != 0) fail("extend file", path_, code);
}

void File::sync() const {
  if (uninterrupted([&] { return ::fdatasync(descriptor_); }) != 0) fail("sync file", path_, errno, sqlstate::kIoError);
}

void File::evict_before(uint64_t end) const {
  if (end > 0) ::posix_fadvise(descriptor_, 0, static_cast<off_t>(end), POSIX_FADV_DONTNEED);
}

void File::start_writeback(uint64_t offset, uint64_t bytes) const {
  // A write that fails is reported by the next sync.
  ::sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes), SYNC_FILE_RANGE_WRITE);
}

bool File::try_lock() const {
  if (uninterrupted([&] { return ::flock(descriptor_, LOCK_EX | LOCK_NB); }) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock file", path_);
  return false;
}

void sync_folder(const std::filesystem::path& folder) {
  const File file(folder, O_RDONLY | O_DIRECTORY);
  if (uninterrupted([&] { return ::fsync(file.descriptor_); }) != 0)
    fail("sync folder", folder, errno, sqlstate::kIoError);
}

void create_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (std::filesystem::is_directory(folder, ignored)) return;
  const std::filesystem::path parent = folder.has_parent_path() ? folder.parent_path() : ".";
  if (parent != folder) create_folder(parent);
  if (::mkdir(folder.c_str(), S_IRWXU) != 0) {
    const int code = errno;
    if (!std::filesystem::is_directory(folder, ignored)) fail("create folder", folder, code);
  }
  sync_folder(parent);
}

std::vector<std::string> list_folder(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) names.push_back(entry.path().filename());
  } catch (const std::filesystem::filesystem_error& error) {
    fail("list folder", folder, error.code().value());
  }
  return names;
}

void rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail("rename file", from);
}

void remove_file(const std::filesystem::path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("remove file", path);
}

std::string numbered_name(uint64_t number, std::string_view suffix) { return fmt::format("{:020}{}", number, suffix); }

std::vector<uint64_t> list_numbered(const std::filesystem::path& folder, std::string_view suffix) {
  std::vector<uint64_t> numbers;
  for (const std::string& name : list_folder(folder)) {
    uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (name == numbered_name(number, suffix)) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

Error damaged(const std::filesystem::path& path, std::string_view problem) {
  return {sqlstate::kDataCorrupted, fmt::format("\"{}\" is damaged: {}", path.native(), problem)};
}

}  // namespace freshet
