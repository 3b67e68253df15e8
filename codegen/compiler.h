#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "codegen/jit.h"

namespace freshet::codegen {

class Compiler;

/// The code of one shape, for any number of threads. It is compiled quickly when it first runs, and once it has seen
/// enough rows to repay that, again with optimisation in the background.
class Kernel : public std::enable_shared_from_this<Kernel> {
 public:
  Kernel(Compiler& compiler, Shape shape) : compiler_(compiler), shape_(std::move(shape)) {}

  const Shape& shape() const { return shape_; }
  Tier tier() const { return optimised_ready_.load() ? Tier::Optimised : Tier::Quick; }

  /// As a KernelFunction.
  size_t run(Frame& frame, size_t begin, size_t end) {
    return optimised_ready_.load(std::memory_order_acquire) ? optimised_.function(&frame, begin, end)
                                                            : run_quick(frame, begin, end);
  }

 private:
  friend class Compiler;

  size_t run_quick(Frame& frame, size_t begin, size_t end);

  Compiler& compiler_;
  Shape shape_;
  std::once_flag compiled_;
  Code quick_;
  Code optimised_;
  std::atomic<bool> optimised_ready_ = false;
  std::atomic<size_t> rows_seen_ = 0;
};

using KernelPtr = std::shared_ptr<Kernel>;

/// Gives out kernels, one for each shape. It outlives them. Safe on any thread.
class Compiler {
 public:
  /// Optimising takes as long as the quick tier needs for a few hundred thousand rows.
  static constexpr size_t kRowsBeforeOptimising = 100'000;

  Compiler();
  ~Compiler();

  /// A kernel is freed when its last user goes and it is no longer among the most recently made.
  KernelPtr kernel(Shape shape);

  std::string print(const Kernel& kernel) { return jit_.print(kernel.shape()); }

 private:
  friend class Kernel;

  void request_optimisation(Kernel& kernel);
  void optimise_requests();

  Jit jit_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<Kernel>> by_shape_;
  size_t sweep_at_ = 0;
  std::deque<KernelPtr> recent_;

  std::condition_variable changed_;
  std::deque<std::weak_ptr<Kernel>> requests_;  // The first is being optimised.
  bool stopping_ = false;
  std::thread optimiser_;
};

}  // namespace freshet::codegen
