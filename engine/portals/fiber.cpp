#include "engine/portals/fiber.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <utility>

#include "common/error.h"

#if __has_feature(address_sanitizer)
#include <sanitizer/common_interface_defs.h>
#elif __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#endif

namespace freshet {
namespace {

namespace context = boost::context;

// As much as a connection's thread has, since the same recursion runs here. Untouched pages cost nothing.
constexpr size_t kStackBytes = size_t{64} << 20;

std::atomic<size_t> fibers = 0;

struct Unmap {
  void operator()(char* stack) const { munmap(stack, kStackBytes); }
};

using Mapping = std::unique_ptr<char, Unmap>;

/// Drivers that put a row limit on every query would otherwise pay three system calls and some page faults for each.
thread_local Mapping spare_stack;

Mapping map_stack() {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  void* memory = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, kFlags, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  Mapping stack(static_cast<char*>(memory));
  if (mprotect(memory, getpagesize(), PROT_NONE) != 0) throw std::bad_alloc();
  madvise(memory, kStackBytes, MADV_NOHUGEPAGE);
  return stack;
}

/// A stack allocator, as Boost.Context wants one.
struct Stacks {
  static context::stack_context allocate() {
    Mapping stack = spare_stack != nullptr ? std::move(spare_stack) : map_stack();
    if (++fibers > Fiber::kMaxFibers) {
      --fibers;
      throw Error(sqlstate::kInsufficientResources, "too many suspended queries")
          .with_detail(fmt::format("The server can hold {} unfinished cursors and portals.", Fiber::kMaxFibers));
    }
    context::stack_context given;
    given.size = kStackBytes;
    given.sp = stack.release() + kStackBytes;
    return given;
  }

  static void deallocate(const context::stack_context& stack) noexcept {
    spare_stack.reset(static_cast<char*>(stack.sp) - stack.size);
    --fibers;
  }
};

// AddressSanitizer has to be told of each change of stack.
#if __has_feature(address_sanitizer)
constexpr auto leaving_stack = __sanitizer_start_switch_fiber;
constexpr auto entered_stack = __sanitizer_finish_switch_fiber;
#else
void leaving_stack(void** /*saved*/, const void* /*next_bottom*/, size_t /*next_size*/) {}
void entered_stack(void* /*saved*/, const void** /*last_bottom*/, size_t* /*last_size*/) {}
#endif

// ThreadSanitizer keeps a call stack for each fiber. It changes to it around the whole jump, there and back, since
// Boost's own frames return on another stack than they were called on.
#if __has_feature(thread_sanitizer)
std::shared_ptr<void> new_trace() { return {__tsan_create_fiber(0), __tsan_destroy_fiber}; }

void traced(void* trace, const auto& jump) {
  void* const outer = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(trace, 0);
  jump();
  __tsan_switch_to_fiber(outer, 0);
}
#else
std::shared_ptr<void> new_trace() { return nullptr; }
void traced(void* /*trace*/, const auto& jump) { jump(); }
#endif

}  // namespace

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)), trace_(new_trace()) {
  const context::stack_context stack = Stacks::allocate();
  own_stack_ = {static_cast<const char*>(stack.sp) - stack.size, stack.size};
  traced(trace_.get(), [&] {
    inside_ = context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), Stacks(),
                             [this](context::fiber&& caller) {
                               outside_ = std::move(caller);
                               run();
                               return std::move(outside_);
                             });
  });
}

Fiber::~Fiber() {
  abandoned_ = true;
  while (inside_) enter();
}

bool Fiber::resume() {
  if (inside_) enter();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return static_cast<bool>(inside_);
}

void Fiber::suspend() {
  void* saved = nullptr;
  leaving_stack(&saved, callers_stack_.bottom, callers_stack_.size);
  outside_ = std::move(outside_).resume();
  entered_stack(saved, &callers_stack_.bottom, &callers_stack_.size);
  if (abandoned_) throw Error(sqlstate::kQueryCanceled, "the portal was closed");
}

void Fiber::run() {
  entered_stack(nullptr, &callers_stack_.bottom, &callers_stack_.size);
  try {
    if (!abandoned_) body_();
  } catch (...) {
    failure_ = std::current_exception();
  }
  leaving_stack(nullptr, callers_stack_.bottom, callers_stack_.size);
}

void Fiber::enter() {
  void* saved = nullptr;
  leaving_stack(&saved, own_stack_.bottom, own_stack_.size);
  traced(trace_.get(), [this] { inside_ = std::move(inside_).resume(); });
  entered_stack(saved, nullptr, nullptr);
}

}  // namespace freshet
