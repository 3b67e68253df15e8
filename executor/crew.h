#pragma once

#include <memory>
#include <vector>

#include "common/arena.h"
#include "executor/thread_pool.h"

namespace freshet {

/// Structs that different workers write are aligned to this, so that they share no cache line.
inline constexpr size_t kCacheLine = 64;

/// Arenas that are lent and given back in the order of a stack.
struct alignas(kCacheLine) ArenaStack {
  std::vector<std::unique_ptr<Arena>> arenas;
  size_t lent = 0;
};

/// Set while a thread plays all workers by itself, as other threads do too. It then draws on these arenas for all.
inline constinit thread_local ArenaStack* arenas_of_soloist = nullptr;

/// The owner of a run of shards. It is a role, not a thread: in one dataflow, one thread at a time plays it.
class alignas(kCacheLine) Worker {
 public:
  size_t index() const { return index_; }

 private:
  friend class Crew;
  friend class Scratch;

  size_t index_ = 0;
  ArenaStack arenas_;
};

/// An arena for the length of a scope. A worker's operators all draw on the same few, which stay warm in its cache.
class Scratch {
 public:
  explicit Scratch(Worker& worker) : stack_(arenas_of_soloist != nullptr ? *arenas_of_soloist : worker.arenas_) {
    if (stack_.lent == stack_.arenas.size()) stack_.arenas.push_back(std::make_unique<Arena>());
    arena_ = stack_.arenas[stack_.lent++].get();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    arena_->reset();
    --stack_.lent;
  }

  Arena& operator*() const { return *arena_; }
  Arena* operator->() const { return arena_; }

 private:
  ArenaStack& stack_;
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
  explicit Crew(ThreadPool& pool) : pool_(&pool), workers_(pool.size()) {
    for (size_t i = 0; i < workers_.size(); ++i) workers_[i].index_ = i;
  }

  size_t size() const { return workers_.size(); }
  Worker& first() { return workers_.front(); }

  /// Calls `body` with every worker and waits for all. `rows` is about how much work there is in all.
  template <class Body>
  void each(size_t rows, const Body& body) {
    if (size() == 1 || rows < kRowsWorthSharing || arenas_of_soloist != nullptr) {
      for (Worker& worker : workers_) body(worker);
    } else {
      pool_->run(size(), [&](size_t index) { body(workers_[index]); });
    }
  }

  /// The other way to share work: calls `job` with 0 to `count - 1`, each on one thread, which plays all workers. So
  /// the jobs must share no dataflow.
  void apart(size_t count, const std::function<void(size_t)>& job);

 private:
  ThreadPool* pool_ = nullptr;
  std::vector<Worker> workers_;
};

}  // namespace freshet
