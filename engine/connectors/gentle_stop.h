#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>

#include "common/error.h"

namespace freshet {

/// Passes a stop on to a sink, but lets a commit that has just begun finish first. One that is cut off may have
/// arrived, and a target without transactions would then get it twice.
class GentleStop {
 public:
  explicit GentleStop(const std::stop_token& stop) : stop_(stop), passing_on_(stop, [this] { pass_on(); }) {}

  std::stop_token token() const { return passed_.get_token(); }

  /// Throws in place of the call if the stop has come.
  void shield(const std::function<void()>& commit) {
    set_deadline(std::chrono::steady_clock::now() + kGrace);
    try {
      if (stop_.stop_requested()) throw Error(sqlstate::kQueryCanceled, "the sink was stopped");
      commit();
    } catch (...) {
      set_deadline(std::nullopt);
      throw;
    }
    set_deadline(std::nullopt);
  }

 private:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  static constexpr std::chrono::seconds kGrace{2};

  void set_deadline(Deadline deadline) {
    const std::scoped_lock lock(mutex_);
    deadline_ = deadline;
    changed_.notify_all();
  }

  void pass_on() {
    std::unique_lock lock(mutex_);
    if (const Deadline deadline = deadline_) changed_.wait_until(lock, *deadline, [this] { return !deadline_; });
    lock.unlock();
    passed_.request_stop();
  }

  const std::stop_token stop_;
  std::stop_source passed_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Deadline deadline_;
  std::stop_callback<std::function<void()>> passing_on_;
};

}  // namespace freshet
