#include "executor/relay.h"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>

namespace freshet {
namespace {

constexpr size_t kWaitingJobsPerHelper = 4;

/// So many can end behind a job whose thread has lost its core.
constexpr size_t kOpenJobsPerThread = 8;

struct Job {
  std::function<void()> work;
  std::exception_ptr failure;
  bool is_done = false;
};

}  // namespace

struct Relay::Shared {
  void run(Job& job, std::unique_lock<std::mutex>& lock) {
    ++running;
    lock.unlock();
    try {
      job.work();
    } catch (...) {
      job.failure = std::current_exception();
    }
    lock.lock();
    --running;
    job.is_done = true;
    ended.notify_one();
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Job& job = *waiting.front();
    waiting.pop_front();
    run(job, lock);
  }

  void help(ThreadPool& pool) {
    std::unique_lock lock(mutex);
    while (!waiting.empty()) {
      run_next(lock);
      if (pool.is_wanted()) break;
    }
    --helpers;
  }

  std::mutex mutex;
  std::condition_variable ended;
  std::deque<Job> jobs;  // Only the maker changes the list, so it may read its size with no lock.
  std::deque<Job*> waiting;
  size_t running = 0;
  size_t helpers = 0;
};

Relay::Relay(ThreadPool& pool) : pool_(pool), shared_(std::make_shared<Shared>()) {}

Relay::~Relay() {
  std::unique_lock lock(shared_->mutex);
  shared_->waiting.clear();
  shared_->ended.wait(lock, [&] { return shared_->running == 0; });
  shared_->jobs.clear();
}

void Relay::add(std::function<void()> work) {
  const size_t most_helpers = pool_.size() - 1;
  std::unique_lock lock(shared_->mutex);
  Job& job = shared_->jobs.emplace_back(Job{std::move(work)});
  const bool is_left = shared_->waiting.size() < kWaitingJobsPerHelper * most_helpers;
  if (is_left) shared_->waiting.push_back(&job);
  // A lone job may be the only one, which the maker would then wait for.
  if (shared_->helpers < most_helpers && shared_->jobs.size() > 1) {
    ++shared_->helpers;
    lock.unlock();
    pool_.post([shared = shared_, &pool = pool_] { shared->help(pool); });
    lock.lock();
  }
  if (!is_left) shared_->run(job, lock);
}

bool Relay::is_full() const { return shared_->jobs.size() >= kOpenJobsPerThread * pool_.size(); }

bool Relay::has_result() const {
  const std::scoped_lock lock(shared_->mutex);
  return !shared_->jobs.empty() && shared_->jobs.front().is_done;
}

void Relay::finish_oldest() {
  std::unique_lock lock(shared_->mutex);
  const Job& oldest = shared_->jobs.front();
  while (!oldest.is_done) {
    if (shared_->waiting.empty()) {
      shared_->ended.wait(lock);
    } else {
      shared_->run_next(lock);
    }
  }
  const std::exception_ptr failure = oldest.failure;
  shared_->jobs.pop_front();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace freshet
