#include "tests/fault/durable_image.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace freshet::testing {
namespace {

namespace fs = std::filesystem;

constexpr ino_t kGone = 0;

ino_t inode_of(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : kGone;
}

struct File {
  File(const fs::path& path, int flags) : descriptor(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
  }
  File(const File&) = delete;
  ~File() { close(descriptor); }

  off_t size() const { return lseek(descriptor, 0, SEEK_END); }

  int descriptor;
};

void copy_range(const File& from, const File& to, off_t begin, off_t end) {
  char block[1 << 15];
  while (begin < end) {
    const ssize_t count = pread(from.descriptor, block, std::min<off_t>(sizeof block, end - begin), begin);
    if (count == 0) return;
    if (count < 0 || pwrite(to.descriptor, block, count, begin) != count) {
      throw std::system_error(errno, std::generic_category(), "could not copy synced bytes");
    }
    begin += count;
  }
}

}  // namespace

fs::path DurableImage::entry(ino_t inode, const char* suffix) const {
  return image_ / (std::to_string(inode) + suffix);
}

ino_t DurableImage::pin(const fs::path& file) const {
  const ino_t inode = inode_of(file);
  const bool pinned = linkat(AT_FDCWD, file.c_str(), AT_FDCWD, entry(inode, ".pin").c_str(), AT_SYMLINK_FOLLOW) == 0;
  if (pinned || errno == EEXIST) return inode;
  if (errno == ENOENT) return kGone;
  throw std::system_error(errno, std::generic_category(), file);
}

void DurableImage::sync_everything() const {
  fs::remove_all(image_);
  fs::create_directory(image_);
  sync_directory(disk_);
  for (const auto& found : fs::recursive_directory_iterator(disk_)) {
    if (found.is_directory()) {
      sync_directory(found);
    } else {
      sync_file(found, {});
    }
  }
}

// A process that is killed in here leaves a torn write, as a power cut during a sync may.
void DurableImage::sync_file(const fs::path& file, Range written) const {
  const ino_t inode = pin(file);
  if (inode == kGone) return;
  const File live(entry(inode, ".pin"), O_RDONLY);
  const File synced(entry(inode, ".bytes"), O_WRONLY | O_CREAT);
  const off_t size = live.size();
  const off_t kept = std::min(size, synced.size());
  if (ftruncate(synced.descriptor, kept) != 0) throw std::system_error(errno, std::generic_category(), file);
  copy_range(live, synced, written.begin, std::min(written.end, kept));
  copy_range(live, synced, kept, size);
}

void DurableImage::sync_directory(const fs::path& directory) const {
  const fs::path draft = image_ / "draft";
  std::ofstream names(draft);
  for (const auto& found : fs::directory_iterator(directory)) {
    const bool is_directory = found.is_directory();
    const ino_t inode = is_directory ? inode_of(found) : pin(found);
    if (inode != kGone) names << (is_directory ? 'd' : 'f') << inode << ' ' << found.path().filename().string() << '\n';
  }
  names.close();
  fs::rename(draft, entry(inode_of(directory), ".names"));
}

void DurableImage::cut_power() const {
  const ino_t root = inode_of(disk_);
  fs::remove_all(disk_);
  restore(root, disk_);
  sync_everything();
}

void DurableImage::restore(ino_t directory, const fs::path& into) const {
  fs::create_directory(into);
  std::ifstream names(entry(directory, ".names"));
  char kind = 0;
  ino_t inode = kGone;
  for (std::string name; names >> kind >> inode && std::getline(names.ignore(), name);) {
    if (kind == 'd') {
      restore(inode, into / name);
    } else if (fs::exists(entry(inode, ".bytes"))) {
      fs::copy_file(entry(inode, ".bytes"), into / name);
    } else {
      const std::ofstream empty(into / name);
    }
  }
}

}  // namespace freshet::testing
