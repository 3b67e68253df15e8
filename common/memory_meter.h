#pragma once

#include <cstddef>
#include <cstdint>

namespace freshet {

/// While it lives, counts what its thread allocates less what it frees, and so bounds the memory of a query. The
/// counting is in operator new and delete, which leaves no container or operator to keep accounts.
///
/// An allocation is never refused, since kernels, destructors and LLVM cannot unwind. The thread calls check() where it
/// can, and until then may pass the limit by one step, such as the doubling of a table.
class MemoryMeter {
 public:
  /// In bytes. With 0 there is no limit but that of the meter that was already running, if any, which goes on alone.
  explicit MemoryMeter(size_t limit);
  MemoryMeter(const MemoryMeter&) = delete;
  MemoryMeter& operator=(const MemoryMeter&) = delete;
  ~MemoryMeter();

  /// Throws 53200 if the thread's meter has passed its limit, or would with `wanted` bytes more. From then on it always
  /// throws, so that the failure cannot be swallowed.
  static void check(size_t wanted = 0);

  /// What the thread's meter has counted, or 0 if it has none.
  static int64_t held();

  /// For a scope, hands the thread back to the meter that ran before `meter`. With no argument it leaves the thread
  /// with none, for memory that is not the query's own.
  class Pause {
   public:
    Pause();
    explicit Pause(const MemoryMeter& meter);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    MemoryMeter* paused_;
  };

 private:
  friend struct AllocationHooks;

  size_t limit_;
  int64_t held_ = 0;  // Below zero if older memory has been freed.
  bool exceeded_ = false;
  MemoryMeter* outer_;
};

}  // namespace freshet
