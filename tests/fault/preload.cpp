// A library for LD_PRELOAD that keeps the DurableImage of the folder named by FRESHET_FAULT_DISK up to date.
// A way of syncing that it does not know, such as msync or syncfs, counts for nothing, so a test can only get harder.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "tests/fault/durable_image.h"

#define REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

namespace {

using freshet::testing::DurableImage;
using Range = DurableImage::Range;

constexpr off_t kEnd = Range().end;
constexpr off_t kAtFilePosition = -1;

struct Layer {
  std::string disk = std::getenv("FRESHET_FAULT_DISK");
  DurableImage image{disk};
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

void note_sync(int descriptor) {
  with_layer([&](Layer& layer) {
    const std::filesystem::path handle = "/proc/self/fd/" + std::to_string(descriptor);
    struct stat status{};
    if (fstat(descriptor, &status) != 0 || !(read_symlink(handle).string() + '/').starts_with(layer.disk + '/')) return;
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

int fsync(int fd) { return after_sync(fd, REAL(fsync)(fd)); }

int fdatasync(int fd) { return after_sync(fd, REAL(fdatasync)(fd)); }

ssize_t write(int fd, const void* bytes, size_t size) {
  return after_write(fd, kAtFilePosition, REAL(write)(fd, bytes, size));
}

ssize_t writev(int fd, const iovec* parts, int count) {
  return after_write(fd, kAtFilePosition, REAL(writev)(fd, parts, count));
}

ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  return after_write(fd, offset, REAL(pwrite)(fd, bytes, size, offset));
}

ssize_t pwritev(int fd, const iovec* parts, int count, off_t offset) {
  return after_write(fd, offset, REAL(pwritev)(fd, parts, count, offset));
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

[[gnu::alias("pwrite")]] ssize_t pwrite64(int, const void*, size_t, off_t);
[[gnu::alias("pwritev")]] ssize_t pwritev64(int, const iovec*, int, off_t);
[[gnu::alias("ftruncate")]] int ftruncate64(int, off_t) noexcept;
}
