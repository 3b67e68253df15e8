#include "codegen/compiler.h"

#include <spdlog/spdlog.h>

#include "common/archive.h"

namespace freshet::codegen {
namespace {

constexpr size_t kRecentKernels = 512;

/// LLVM's passes take more than linear time, so larger kernels stay on the quick tier.
constexpr size_t kMaxOptimisedInstructions = 20'000;

}  // namespace

size_t Kernel::run_quick(Frame& frame, size_t begin, size_t end) {
  std::call_once(compiled_, [this] { quick_ = compiler_.jit_.compile(shape_, Tier::Quick); });
  const size_t stop = quick_.function(&frame, begin, end);
  const size_t before = rows_seen_.fetch_add(stop - begin, std::memory_order_relaxed);
  if (before < Compiler::kRowsBeforeOptimising && before + (stop - begin) >= Compiler::kRowsBeforeOptimising &&
      quick_.instructions <= kMaxOptimisedInstructions) {
    compiler_.request_optimisation(*this);
  }
  return stop;
}

Compiler::Compiler() : optimiser_([this] { optimise_requests(); }) {}

Compiler::~Compiler() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  optimiser_.join();
}

KernelPtr Compiler::kernel(Shape shape) {
  std::string key = to_bytes(shape);
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<Kernel>& known = by_shape_[std::move(key)];
  if (KernelPtr kernel = known.lock()) return kernel;

  auto kernel = std::make_shared<Kernel>(*this, std::move(shape));
  known = kernel;
  recent_.push_back(kernel);
  if (recent_.size() > kRecentKernels) recent_.pop_front();
  if (by_shape_.size() > sweep_at_) {
    std::erase_if(by_shape_, [](const auto& item) { return item.second.expired(); });
    sweep_at_ = 2 * by_shape_.size();
  }
  return kernel;
}

void Compiler::request_optimisation(Kernel& kernel) {
  const std::scoped_lock lock(mutex_);
  requests_.push_back(kernel.weak_from_this());
  changed_.notify_all();
}

void Compiler::optimise_requests() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !requests_.empty(); });
    if (stopping_) return;
    if (const KernelPtr kernel = requests_.front().lock()) {
      lock.unlock();
      try {
        kernel->optimised_ = jit_.compile(kernel->shape(), Tier::Optimised);
        kernel->optimised_ready_.store(true, std::memory_order_release);
      } catch (const std::exception& error) {
        spdlog::warn("a kernel stays unoptimised: {}", error.what());
      }
      lock.lock();
    }
    requests_.pop_front();
  }
}

}  // namespace freshet::codegen
