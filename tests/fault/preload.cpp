// A library for LD_PRELOAD that stands between a program and the folder named by FRESHET_FAULT_DISK. It keeps the
// folder's DurableImage up to date and obeys its DiskFaults, each if the test has made one.
// A way of syncing that it does not know, such as msync or syncfs, counts for nothing, so a test can only get harder.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "tests/fault/disk_faults.h"
#include "tests/fault/durable_image.h"

#define REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

namespace {

using freshet::testing::DiskFaults;
using freshet::testing::DurableImage;
using Call = DiskFaults::Call;
using Range = DurableImage::Range;

constexpr off_t kEnd = Range().end;
constexpr off_t kAtFilePosition = -1;

struct Layer {
  std::string disk = std::getenv("FRESHET_FAULT_DISK");
  DurableImage image{disk};
  bool has_image = image.exists();
  DiskFaults* faults = std::filesystem::exists(DiskFaults::file_of(disk)) ? new DiskFaults(disk) : nullptr;
  std::mutex mutex;
  std::map<ino_t, Range> written;  // Of files that this process has synced. Any other may be written all over.
};

Layer& the_layer() {
  static Layer& layer = *new Layer;  // Never destroyed: other destructors may still write.
  return layer;
}

// The image is kept with the very calls that are intercepted.
thread_local bool inside_layer = false;

template <class Body>
void with_layer(const Body& body) noexcept {
  if (inside_layer) return;
  inside_layer = true;
  const int saved = errno;
  {
    const std::scoped_lock lock(the_layer().mutex);
    body(the_layer());
  }
  errno = saved;
  inside_layer = false;
}

std::filesystem::path handle_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

std::string path_of(int descriptor) {
  std::error_code ignored;
  return read_symlink(handle_of(descriptor), ignored);
}

bool is_on_disk(const std::string& path) { return (path + '/').starts_with(the_layer().disk + '/'); }

// Sets errno if so.
bool fails(Call call, int descriptor) {
  DiskFaults* faults = inside_layer ? nullptr : the_layer().faults;
  if (faults == nullptr || !faults->may_fail(call)) return false;
  const std::string path = path_of(descriptor);
  if (!is_on_disk(path) || !faults->fails_on(path.substr(the_layer().disk.size()))) return false;
  faults->count_injected();
  errno = EIO;
  return true;
}

std::optional<uint64_t> capacity() {
  return inside_layer || the_layer().faults == nullptr ? std::nullopt : the_layer().faults->capacity();
}

uint64_t free_bytes(uint64_t capacity) { return capacity - std::min(capacity, the_layer().faults->used_bytes()); }

// Calls `write` with as many of the bytes as fit, and fails if that is fewer than `least`.
template <class Write>
ssize_t within_capacity(int descriptor, off_t offset, size_t size, size_t least, const Write& write) {
  if (fails(Call::Write, descriptor)) return -1;
  const std::optional<uint64_t> limit = capacity();
  if (!limit || size == 0 || !is_on_disk(path_of(descriptor))) return write(size);
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  struct stat status{};
  fstat(descriptor, &status);
  if ((fcntl(descriptor, F_GETFL) & O_APPEND) != 0) offset = status.st_size;
  if (offset == kAtFilePosition) offset = lseek(descriptor, 0, SEEK_CUR);
  const off_t fitting = status.st_size + static_cast<off_t>(free_bytes(*limit)) - offset;
  if (std::cmp_greater_equal(fitting, least)) return write(std::min<size_t>(size, fitting));
  the_layer().faults->count_injected();
  errno = ENOSPC;
  return -1;
}

template <class Write>
ssize_t whole_within_capacity(int descriptor, off_t offset, size_t size, const Write& write) {
  return within_capacity(descriptor, offset, size, size, [&](size_t) { return write(); });
}

size_t size_of(std::span<const iovec> parts) {
  size_t size = 0;
  for (const iovec& part : parts) size += part.iov_len;
  return size;
}

int after_statvfs(const std::string& path, struct statvfs* status, int result) {
  const std::optional<uint64_t> limit = capacity();
  if (result != 0 || !limit || !is_on_disk(path)) return result;
  status->f_bsize = status->f_frsize = 1;
  status->f_blocks = *limit;
  status->f_bfree = status->f_bavail = free_bytes(*limit);
  return 0;
}

void note_sync(int descriptor) {
  with_layer([&](Layer& layer) {
    const std::filesystem::path handle = handle_of(descriptor);
    struct stat status{};
    if (!layer.has_image || fstat(descriptor, &status) != 0 || !is_on_disk(path_of(descriptor))) return;
    if (S_ISDIR(status.st_mode)) return layer.image.sync_directory(handle);
    layer.image.sync_file(handle, std::exchange(layer.written[status.st_ino], {kEnd, 0}));
  });
}

void note_change(int descriptor, Range range) {
  with_layer([&](Layer& layer) {
    struct stat status{};
    if (fstat(descriptor, &status) != 0) return;
    if (const auto found = layer.written.find(status.st_ino); found != layer.written.end()) {
      found->second = {std::min(found->second.begin, range.begin), std::max(found->second.end, range.end)};
    }
  });
}

ssize_t after_write(int descriptor, off_t offset, ssize_t count) {
  if (count <= 0 || inside_layer) return count;
  if (offset == kAtFilePosition) offset = lseek(descriptor, 0, SEEK_CUR) - count;
  if (offset < 0) return count;  // A pipe or a socket.
  note_change(descriptor, {offset, offset + count});
  if ((fcntl(descriptor, F_GETFL) & O_DSYNC) != 0) note_sync(descriptor);
  return count;
}

int after_sync(int descriptor, int result) {
  if (result == 0) note_sync(descriptor);
  return result;
}

// Listing a directory takes several calls, and would miss a file that is renamed between them.
template <class Call>
int between_syncs(const Call& call) {
  if (inside_layer) return call();
  int result = 0;
  int error = 0;
  with_layer([&](Layer&) {
    result = call();
    error = errno;
  });
  errno = error;
  return result;
}

}  // namespace

extern "C" {

int fsync(int fd) { return fails(Call::Sync, fd) ? -1 : after_sync(fd, REAL(fsync)(fd)); }

int fdatasync(int fd) { return fails(Call::Sync, fd) ? -1 : after_sync(fd, REAL(fdatasync)(fd)); }

ssize_t pread(int fd, void* bytes, size_t size, off_t offset) {
  return fails(Call::Read, fd) ? -1 : REAL(pread)(fd, bytes, size, offset);
}

ssize_t write(int fd, const void* bytes, size_t size) {
  const auto call = [&](size_t fitting) { return REAL(write)(fd, bytes, fitting); };
  return after_write(fd, kAtFilePosition, within_capacity(fd, kAtFilePosition, size, 1, call));
}

ssize_t writev(int fd, const iovec* parts, int count) {
  const auto call = [&] { return REAL(writev)(fd, parts, count); };
  const size_t size = size_of({parts, parts + count});
  return after_write(fd, kAtFilePosition, whole_within_capacity(fd, kAtFilePosition, size, call));
}

ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  const auto call = [&](size_t fitting) { return REAL(pwrite)(fd, bytes, fitting, offset); };
  return after_write(fd, offset, within_capacity(fd, offset, size, 1, call));
}

ssize_t pwritev(int fd, const iovec* parts, int count, off_t offset) {
  const auto call = [&] { return REAL(pwritev)(fd, parts, count, offset); };
  return after_write(fd, offset, whole_within_capacity(fd, offset, size_of({parts, parts + count}), call));
}

int posix_fallocate(int fd, off_t offset, off_t size) {
  const ssize_t result =
      whole_within_capacity(fd, offset, size, [&] { return REAL(posix_fallocate)(fd, offset, size); });
  return result < 0 ? errno : static_cast<int>(result);
}

int statvfs(const char* path, struct statvfs* status) noexcept {
  return after_statvfs(path, status, REAL(statvfs)(path, status));
}

int fstatvfs(int fd, struct statvfs* status) noexcept {
  return after_statvfs(capacity() ? path_of(fd) : "", status, REAL(fstatvfs)(fd, status));
}

int ftruncate(int fd, off_t size) noexcept {
  const int result = REAL(ftruncate)(fd, size);
  note_change(fd, {size, kEnd});
  return result;
}

int rename(const char* from, const char* to) noexcept {
  return between_syncs([&] { return REAL(rename)(from, to); });
}

int renameat(int from_folder, const char* from, int to_folder, const char* to) noexcept {
  return between_syncs([&] { return REAL(renameat)(from_folder, from, to_folder, to); });
}

[[gnu::alias("statvfs")]] int statvfs64(const char*, struct statvfs64*) noexcept;
[[gnu::alias("fstatvfs")]] int fstatvfs64(int, struct statvfs64*) noexcept;
[[gnu::alias("pread")]] ssize_t pread64(int, void*, size_t, off_t);
[[gnu::alias("pwrite")]] ssize_t pwrite64(int, const void*, size_t, off_t);
[[gnu::alias("pwritev")]] ssize_t pwritev64(int, const iovec*, int, off_t);
[[gnu::alias("ftruncate")]] int ftruncate64(int, off_t) noexcept;
}
