#pragma once

#include <functional>
#include <memory>

#include "executor/thread_pool.h"

namespace freshet {

/// Runs the jobs that one thread makes, on that thread and on the pool, and tells it of their ends in order.
///
/// Waking a thread costs as much as a small job. So the pool is left enough jobs that it does not fall asleep, and the
/// maker runs the others itself, while their input is still in its cache.
class Relay {
 public:
  explicit Relay(ThreadPool& pool);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  /// Waits for the jobs that have begun, and drops the others.
  ~Relay();

  void add(std::function<void()> work);

  /// Whether the oldest job should be finished before another is added, and whether that would take no time.
  bool is_full() const;
  bool has_result() const;

  /// Waits for the oldest job, running others meanwhile, and throws what it threw.
  void finish_oldest();

 private:
  struct Shared;

  ThreadPool& pool_;
  std::shared_ptr<Shared> shared_;  // A helper may start after the relay has gone.
};

}  // namespace freshet
