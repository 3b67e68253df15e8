#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "executor/crew.h"

namespace freshet {

/// A number that one thread at a time writes and any may read. A write is a plain store, with no locked instruction.
class Tally {
 public:
  int64_t get() const { return value_.load(std::memory_order_relaxed); }
  void set(int64_t value) { value_.store(value, std::memory_order_relaxed); }
  void add(int64_t amount) { set(get() + amount); }

 private:
  std::atomic<int64_t> value_ = 0;
};

/// What one operator has done, kept apart for each worker.
struct Account {
  struct alignas(kCacheLine) Share {
    Tally rows_in;
    Tally rows_out;
    Tally nanos;
    Tally held_bytes;  ///< Allocated less freed, while a MemoryMeter ran.
    Tally peak_bytes;
  };

  explicit Account(size_t workers) : shares(workers) {}

  int64_t total(Tally Share::* figure) const;

  std::vector<Share> shares;
};

/// For a scope, the thread's time and memory go to this account, or to none, and not to the one before. So an operator
/// that pushes to the next is charged for its own work only.
///
/// Time is the steady clock's, which takes no system call to read, unlike a thread's CPU time.
class Charge {
 public:
  explicit Charge(Account* account, size_t worker = 0);
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge();

  static Account* current();

 private:
  Account* outer_account_;
  size_t outer_worker_;
};

}  // namespace freshet
