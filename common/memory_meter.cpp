#include "common/memory_meter.h"

#include <fmt/core.h>
#include <malloc.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "common/error.h"

#define FRESHET_SANITIZER_ALLOCATES (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))

#if FRESHET_SANITIZER_ALLOCATES
#include <sanitizer/allocator_interface.h>
#endif

namespace freshet {
namespace {

constinit thread_local MemoryMeter* running = nullptr;

Error over_limit(size_t limit) {
  constexpr size_t kMegabyte = size_t{1} << 20;
  const std::string amount =
      limit % kMegabyte == 0 ? fmt::format("{}MB", limit / kMegabyte) : fmt::format("{}kB", limit / 1024);
  return Error(sqlstate::kOutOfMemory, "query needs more than " + amount + " of memory")
      .with_hint(
          "Filter or aggregate earlier, or keep the result in a view. A superuser can raise query_memory_limit.");
}

}  // namespace

MemoryMeter::MemoryMeter(size_t limit) : limit_(limit > 0 ? limit : SIZE_MAX), outer_(running) {
  if (limit > 0 || running == nullptr) running = this;
}

MemoryMeter::~MemoryMeter() { running = outer_; }

void MemoryMeter::check(size_t wanted) {
  MemoryMeter* meter = running;
  if (meter == nullptr) return;
  meter->exceeded_ |= std::cmp_greater(meter->held_ + static_cast<int64_t>(wanted), meter->limit_);
  if (meter->exceeded_) throw over_limit(meter->limit_);
}

int64_t MemoryMeter::held() { return running != nullptr ? running->held_ : 0; }

MemoryMeter::Pause::Pause() : paused_(std::exchange(running, nullptr)) {}

MemoryMeter::Pause::Pause(const MemoryMeter& meter) : paused_(std::exchange(running, meter.outer_)) {}

MemoryMeter::Pause::~Pause() { running = paused_; }

struct AllocationHooks {
  static void allocated(const volatile void* block, size_t /*wanted*/) {
    if (running != nullptr) running->held_ += size_of(block);
  }

  static void freeing(const volatile void* block) {
    if (running != nullptr && block != nullptr) running->held_ -= size_of(block);
  }

  static int64_t size_of(const volatile void* block) {
    return static_cast<int64_t>(malloc_usable_size(const_cast<void*>(block)));
  }
};

}  // namespace freshet

using freshet::AllocationHooks;

#if FRESHET_SANITIZER_ALLOCATES

// A sanitizer keeps its own operators, which find more faults.
[[maybe_unused]] static const int kHooks =
    __sanitizer_install_malloc_and_free_hooks(AllocationHooks::allocated, AllocationHooks::freeing);

#else

// Over-aligned objects, which are few and of fixed size, are left to the library's operators.

void* operator new(size_t size) {
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  AllocationHooks::allocated(block, size);
  return block;
}

void operator delete(void* block) noexcept {
  AllocationHooks::freeing(block);
  std::free(block);
}

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  void* block = std::malloc(size);
  if (block != nullptr) AllocationHooks::allocated(block, size);
  return block;
}

void* operator new[](size_t size) { return operator new(size); }
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }
void operator delete[](void* block, size_t /*size*/) noexcept { operator delete(block); }

#endif
