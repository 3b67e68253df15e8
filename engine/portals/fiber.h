#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>
#include <memory>

namespace freshet {

/// A function with a stack of its own, so that it can stop anywhere and go on later. It runs on the thread that resumes
/// it, which must always be the same.
class Fiber {
 public:
  /// Each takes two of the 65,530 mappings that Linux grants a process by default.
  static constexpr size_t kMaxFibers = 10'000;

  /// Does not start `body`. Throws 53000 if the process has too many.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;

  /// Unwinds a suspended body, by an Error out of its call of suspend().
  ~Fiber();

  /// Runs the body until it suspends, and then returns true, or until it ends. Throws what the body throws.
  bool resume();

  /// For the body to call, but not from a catch block: the thread has only one list of caught exceptions.
  void suspend();

 private:
  struct Stack {
    const void* bottom = nullptr;
    size_t size = 0;
  };

  void run();
  void enter();

  std::function<void()> body_;
  std::shared_ptr<void> trace_;  // Only under ThreadSanitizer.
  Stack own_stack_;
  Stack callers_stack_;
  boost::context::fiber inside_;  // Empty while the body runs, and after its end.
  boost::context::fiber outside_;
  std::exception_ptr failure_;
  bool abandoned_ = false;
};

}  // namespace freshet
