#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace freshet {

/// The threads that decode input and run epochs.
class ThreadPool {
 public:
  explicit ThreadPool(size_t threads);

  /// Runs what is still queued first.
  ~ThreadPool();

  size_t size() const { return size_; }

  /// Queues a task, which must not throw.
  void post(std::function<void()> task);

  /// Whether a queued task has no thread to run it. One that could go on for long ends then.
  bool is_wanted();

  /// Calls `body` with each index below `count`, ahead of queued tasks and on this thread too. Returns when all calls
  /// have, and rethrows the first exception among them. Each call is charged to the caller's Account, as that worker.
  void run(size_t count, const std::function<void(size_t)>& body);

 private:
  void announce(size_t added, std::unique_lock<std::mutex>& lock);
  void work();

  const size_t size_;
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::deque<std::function<void()>> tasks_;
  std::atomic<bool> has_tasks_ = false;
  size_t idle_ = 0;
  size_t lingering_ = 0;  // Of the idle: those that are still awake.
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace freshet
