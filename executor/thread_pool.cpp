#include "executor/thread_pool.h"

#include <atomic>
#include <latch>
#include <memory>

#include "executor/meters/account.h"

namespace freshet {
namespace {

/// Waking a sleeping core takes up to this long in a virtual machine, and the next phase of a step or block of a COPY
/// mostly comes sooner. Other threads may have the core meanwhile.
void linger_until(const auto& is_over) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  while (!is_over() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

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
    linger_until([this] { return unfinished_.try_wait(); });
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

ThreadPool::ThreadPool(size_t threads) : size_(threads) {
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
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  announce(1, lock);
}

void ThreadPool::announce(size_t added, std::unique_lock<std::mutex>& lock) {
  has_tasks_ = !tasks_.empty();
  const size_t to_wake = std::min(added, tasks_.size() - std::min(tasks_.size(), lingering_));
  lock.unlock();
  for (size_t i = 0; i < to_wake; ++i) wanted_.notify_one();
}

bool ThreadPool::is_wanted() {
  const std::scoped_lock lock(mutex_);
  return tasks_.size() > idle_;
}

void ThreadPool::run(size_t count, const std::function<void(size_t)>& body) {
  const auto job = std::make_shared<Job>(count, body);
  const Charge waiting(nullptr);
  std::unique_lock lock(mutex_);
  for (size_t i = 1; i < count; ++i) tasks_.emplace_front([job] { job->help(); });
  announce(count - 1, lock);
  job->help();
  job->wait();
}

void ThreadPool::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_;
    if (tasks_.empty() && lingering_ + 1 < size_) {  // One core is left to whoever gives the work.
      ++lingering_;
      lock.unlock();
      linger_until([this] { return has_tasks_.load(); });
      lock.lock();
      --lingering_;
    }
    wanted_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    --idle_;
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    has_tasks_ = !tasks_.empty();
    lock.unlock();
    task();
  }
}

}  // namespace freshet
