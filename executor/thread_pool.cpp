#include "executor/thread_pool.h"

#include <atomic>
#include <latch>
#include <memory>

#include "executor/meters/account.h"

namespace freshet {
namespace {

/// Shared, because a thread may get to it only after the caller has done all the work and left.
class Job {
 public:
  Job(size_t count, const std::function<void(size_t)>& body)
      : count_(count), body_(body), unfinished_(static_cast<ptrdiff_t>(count)) {}

  void help() {
    for (size_t index = next_++; index < count_; index = next_++) {
      try {
        const Charge charge(account_, index);
        body_(index);
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
      unfinished_.count_down();
    }
  }

  void wait() {
    unfinished_.wait();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  size_t count_;
  const std::function<void(size_t)>& body_;
  Account* account_ = Charge::current();
  std::atomic<size_t> next_ = 0;
  std::latch unfinished_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

ThreadPool::ThreadPool(size_t threads) {
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { work(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wanted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  wanted_.notify_one();
}

void ThreadPool::run(size_t count, const std::function<void(size_t)>& body) {
  const auto job = std::make_shared<Job>(count, body);
  const Charge waiting(nullptr);
  {
    const std::scoped_lock lock(mutex_);
    for (size_t i = 1; i < count; ++i) tasks_.emplace_front([job] { job->help(); });
  }
  for (size_t i = 1; i < count; ++i) wanted_.notify_one();
  job->help();
  job->wait();
}

void ThreadPool::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wanted_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace freshet
