#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "common/error.h"

namespace freshet {

/// How one backfill is doing, and how it ended. Safe on any thread.
class BackfillTicket {
 public:
  enum class Phase : uint8_t { Reading, CatchingUp, Saving, Swapping };

  std::atomic<Phase> phase = Phase::Reading;
  std::atomic<uint64_t> rows_read = 0;
  std::atomic<uint64_t> rows_total = 0;
  std::atomic<uint64_t> backlog_rows = 0;
  std::atomic<int64_t> started = 0;

  void end(std::optional<Error> failure) {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
    failure_ = std::move(failure);
    ended_.notify_all();
  }

  /// True once the view is ready. Throws what kept it from that.
  bool wait_for(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, patience, [&] { return has_ended_; });
    if (failure_) throw Error(*failure_);
    return has_ended_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::optional<Error> failure_;
};

}  // namespace freshet
