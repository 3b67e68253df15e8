#include "tests/fault/disk_faults.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>

namespace freshet::testing {
namespace {

namespace fs = std::filesystem;

// By inode, so that a file with two names counts once. Whatever vanishes meanwhile is left out.
void add_sizes(const fs::path& folder, std::map<ino_t, uint64_t>& sizes) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    struct stat status{};
    if (lstat(entry->path().c_str(), &status) != 0) continue;
    if (S_ISDIR(status.st_mode)) add_sizes(entry->path(), sizes);
    if (S_ISREG(status.st_mode)) sizes[status.st_ino] = status.st_size;
  }
}

}  // namespace

DiskFaults::DiskFaults(fs::path disk) : disk_(std::move(disk)) {
  const fs::path file = file_of(disk_);
  const bool is_new = !fs::exists(file);
  const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), file);
  if (is_new) fs::resize_file(file, sizeof(Shared));
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), file);
  shared_ = is_new ? new (memory) Shared : static_cast<Shared*>(memory);
}

DiskFaults::~DiskFaults() { munmap(shared_, sizeof(Shared)); }

uint64_t DiskFaults::used_bytes() const {
  std::map<ino_t, uint64_t> sizes;
  add_sizes(disk_, sizes);
  uint64_t bytes = 0;
  for (const auto& [inode, size] : sizes) bytes += size;
  return bytes;
}

void DiskFaults::fail(Call call, std::string_view part, int spared) {
  heal();
  shared_->part[part.copy(shared_->part, sizeof shared_->part - 1)] = '\0';
  shared_->spared = spared;
  shared_->failing = call;
}

std::optional<uint64_t> DiskFaults::capacity() const {
  const uint64_t bytes = shared_->capacity;
  return bytes == kNoLimit ? std::nullopt : std::optional(bytes);
}

bool DiskFaults::fails_on(std::string_view path) {
  return path.find(shared_->part) != std::string_view::npos && shared_->spared-- <= 0;
}

}  // namespace freshet::testing
