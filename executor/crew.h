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
  /// One worker, played by the calling thread.
  Crew() : workers_(1) {}

  /// A worker for each thread.
  explicit Crew(ThreadPool& pool) : pool_(&pool), workers_(pool.size()) {
    for (size_t i = 0; i < workers_.size(); ++i) workers_[i].index_ = i;
  }

  size_t size() const { return workers_.size(); }
  Worker& first() { return workers_.front(); }

  /// Calls `body` with every worker and waits for all. `rows` is about how much work there is in all: a little is done
  /// sooner than another thread wakes.
  template <class Body>
  void each(size_t rows, const Body& body) {
    constexpr size_t kRowsWorthSharing = 2000;
    if (size() == 1 || rows < kRowsWorthSharing) {
      for (Worker& worker : workers_) body(worker);
    } else {
      pool_->run(size(), [&](size_t index) { body(workers_[index]); });
    }
  }

 private:
  ThreadPool* pool_ = nullptr;
  std::vector<Worker> workers_;
};

}  // namespace freshet
