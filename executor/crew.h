#pragma once

#include <memory>
#include <vector>

#include "common/arena.h"
#include "executor/thread_pool.h"

namespace freshet {

/// Structs that different workers write are aligned to this, so that they share no cache line.
inline constexpr size_t kCacheLine = 64;

/// The owner of a run of shards. It is a role, not a thread: one thread at a time plays it.
class alignas(kCacheLine) Worker {
 public:
  size_t index() const { return index_; }

 private:
  friend class Crew;
  friend class Scratch;

  size_t index_ = 0;
  std::vector<std::unique_ptr<Arena>> arenas_;
  size_t arenas_lent_ = 0;
};

/// An arena for the length of a scope. A worker's operators all draw on the same few, which stay warm in its cache.
class Scratch {
 public:
  explicit Scratch(Worker& worker) : worker_(worker) {
    if (worker.arenas_lent_ == worker.arenas_.size()) worker.arenas_.push_back(std::make_unique<Arena>());
    arena_ = worker.arenas_[worker.arenas_lent_++].get();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    arena_->reset();
    --worker_.arenas_lent_;
  }

  Arena& operator*() const { return *arena_; }
  Arena* operator->() const { return arena_; }

 private:
  Worker& worker_;
  Arena* arena_;
};

/// The workers of a dataflow.
class Crew {
 public:
  /// Less work than this is done sooner than another thread wakes.
  static constexpr size_t kRowsWorthSharing = 2000;

  /// One worker, played by the calling thread.
  Crew() : workers_(1) {}

  /// A worker for each thread.
  explicit Crew(ThreadPool& pool) : pool_(&pool), workers_(numbered(pool.size())) {}

  size_t size() const { return workers_.size(); }
  Worker& first() { return (stand_ins != nullptr ? *stand_ins : workers_).front(); }

  /// Calls `body` with every worker and waits for all. `rows` is about how much work there is in all.
  template <class Body>
  void each(size_t rows, const Body& body) {
    if (size() == 1 || rows < kRowsWorthSharing || stand_ins != nullptr) {
      for (Worker& worker : stand_ins != nullptr ? *stand_ins : workers_) body(worker);
    } else {
      pool_->run(size(), [&](size_t index) { body(workers_[index]); });
    }
  }

  /// The other way to share work: calls `job` with 0 to `count - 1`, each on one thread, which plays all the workers of
  /// any crew of this pool. So the jobs must share no dataflow.
  void apart(size_t count, const std::function<void(size_t)>& job);

 private:
  static std::vector<Worker> numbered(size_t count);

  static constinit inline thread_local std::vector<Worker>* stand_ins = nullptr;

  ThreadPool* pool_ = nullptr;
  std::vector<Worker> workers_;
  std::vector<std::vector<Worker>> casts_;  // The stand-ins for each thread.
};

}  // namespace freshet
