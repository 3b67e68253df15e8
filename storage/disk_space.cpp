#include "storage/disk_space.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace freshet {
namespace {

constexpr std::string_view kBallastName = "BALLAST";

/// Little at a time, since whatever filled the disk may take what the write leaves.
constexpr uint64_t kDrawnBytes = uint64_t{128} << 10;
constexpr auto kRetryTime = std::chrono::milliseconds(100);

std::string in_megabytes(uint64_t bytes) { return fmt::format("{:.1f} MB", static_cast<double>(bytes) / (1 << 20)); }

/// Counts itself for as long as it lives.
class Counted {
 public:
  explicit Counted(std::atomic<int>& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  std::atomic<int>& count_;
};

}  // namespace

DiskSpace& DiskSpace::unmanaged() {
  static DiskSpace space;
  return space;
}

DiskSpace::DiskSpace(const std::filesystem::path& folder, std::optional<uint64_t> reserve)
    : path_(folder), folder_(File(folder, O_RDONLY | O_DIRECTORY)), reserve_(reserve) {
  ballast_bytes_ = std::min(kMaxBallastBytes, reserve_of(folder_->disk_size()));
}

uint64_t DiskSpace::free_bytes() const { return folder_ ? folder_->disk_size().free : UINT64_MAX; }

uint64_t DiskSpace::reserve_of(const DiskSize& disk) const {
  return reserve_.value_or(std::min(kMaxDefaultReserve, disk.total / 10));
}

std::optional<Error> DiskSpace::shortage() const {
  if (!folder_) return std::nullopt;
  const DiskSize disk = folder_->disk_size();
  const bool is_low = disk.total > 0 && disk.free <= reserve_of(disk);  // Some file systems give no figures.
  if (!is_low && !is_starved()) return std::nullopt;
  return Error(sqlstate::kDiskFull, fmt::format("the disk of data folder \"{}\" is full", path_.native()))
      .with_detail(is_low ? fmt::format("{} are free, and the reserve is {}.", in_megabytes(disk.free),
                                        in_megabytes(reserve_of(disk)))
                          : "An earlier write is waiting for room.")
      .with_hint("Free some space, drop a stream or shorten a retention. Writes then resume by themselves.");
}

void DiskSpace::require_room() const {
  if (std::optional<Error> refusal = shortage()) throw std::move(*refusal);
}

void DiskSpace::insist(const std::function<void()>& write, const std::function<void(const Error&)>& before_waiting) {
  std::optional<Counted> waiting;
  while (true) {
    try {
      return write();
    } catch (const Error& error) {
      if (error.code != sqlstate::kDiskFull) throw;
      if (draw_on_ballast()) continue;
      if (!may_wait()) throw;
      if (!waiting) {
        waiting.emplace(waiting_);
        if (before_waiting) before_waiting(error);
      }
    }
    std::this_thread::sleep_for(kRetryTime);
  }
}

void DiskSpace::start_serving(std::function<bool()> should_give_up) {
  should_give_up_ = std::move(should_give_up);
  is_serving_ = true;
  refill_ballast();
}

bool DiskSpace::may_wait() const { return is_serving_ && !has_stopped_ && !should_give_up_(); }

bool DiskSpace::draw_on_ballast() {
  if (!folder_) return false;
  const std::scoped_lock lock(ballast_mutex_);
  const uint64_t kept = is_serving_ ? ballast_bytes_ / 4 : 0;
  std::error_code failure;
  const uint64_t size = std::filesystem::file_size(path_ / kBallastName, failure);
  if (failure || size <= kept) return false;
  std::filesystem::resize_file(path_ / kBallastName, size - std::min(kDrawnBytes, size - kept), failure);
  return !failure;
}

void DiskSpace::refill_ballast() {
  const std::scoped_lock lock(ballast_mutex_);
  std::error_code missing;
  uint64_t size = std::filesystem::file_size(path_ / kBallastName, missing);
  if (missing) size = 0;
  if (size >= ballast_bytes_ || is_starved()) return;
  const DiskSize disk = folder_.value().disk_size();
  if (disk.free <= reserve_of(disk) || disk.free - reserve_of(disk) <= ballast_bytes_ - size) return;
  try {
    const File ballast(path_ / kBallastName, O_RDWR | O_CREAT);
    ballast.allocate(size, ballast_bytes_ - size);
    ballast.sync();  // It is needed most after a power cut.
    sync_folder(path_);
  } catch (const Error& error) {
    if (error.code != sqlstate::kDiskFull) throw;
  }
}

}  // namespace freshet
