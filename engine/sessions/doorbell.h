#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace freshet {

/// Wakes a session that waits for something, so that it looks again. Any thread may ring.
class Doorbell {
 public:
  void ring() {
    {
      const std::scoped_lock lock(mutex_);
      rung_ = true;
    }
    changed_.notify_one();
  }

  /// Returns at once if it has rung since the last wait.
  void wait_until(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [this] { return rung_; });
    rung_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

}  // namespace freshet
