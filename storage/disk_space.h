#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "storage/file.h"

namespace freshet {

/// Keeps a full disk from doing harm. Safe on any thread.
///
/// New data is refused while free space is under a *reserve*, which leaves room for the writes that cannot be refused:
/// the log of what was accepted, and checkpoints. Others may fill the disk all the same. Those writes then get room
/// from the *ballast*, a file that holds space and nothing else, and after that they wait. The last of the ballast is
/// for starts alone.
class DiskSpace {
 public:
  static constexpr uint64_t kMaxDefaultReserve = uint64_t{1} << 30;
  static constexpr uint64_t kMaxBallastBytes = uint64_t{32} << 20;

  /// Has no reserve and no ballast, and never waits.
  static DiskSpace& unmanaged();

  /// With no `reserve`, it is a tenth of the disk, up to kMaxDefaultReserve.
  DiskSpace(const std::filesystem::path& folder, std::optional<uint64_t> reserve);

  uint64_t free_bytes() const;

  /// The 53100 that new data gets now, if it does.
  std::optional<Error> shortage() const;
  bool has_room() const { return !shortage(); }
  void require_room() const;

  /// Whether some write is waiting for room.
  bool is_starved() const { return waiting_ > 0; }

  /// Calls `write` again for as long as it throws 53100, and `before_waiting` if the ballast does not help. Where it
  /// may not wait, it throws that error.
  void insist(const std::function<void()>& write, const std::function<void(const Error&)>& before_waiting = {});

  /// Ends recovery, in which nothing waits. From now on writes do, until `should_give_up` or stop_waiting().
  void start_serving(std::function<bool()> should_give_up);
  void stop_waiting() { has_stopped_ = true; }
  bool is_serving() const { return is_serving_; }

  /// Makes the ballast whole, if the reserve leaves room for that.
  void refill_ballast();

 private:
  DiskSpace() = default;

  uint64_t reserve_of(const DiskSize& disk) const;
  bool draw_on_ballast();
  bool may_wait() const;

  std::filesystem::path path_;
  std::optional<File> folder_;
  std::optional<uint64_t> reserve_;
  uint64_t ballast_bytes_ = 0;
  std::mutex ballast_mutex_;
  std::function<bool()> should_give_up_;
  std::atomic<bool> is_serving_ = false;
  std::atomic<bool> has_stopped_ = false;
  std::atomic<int> waiting_ = 0;
};

}  // namespace freshet
