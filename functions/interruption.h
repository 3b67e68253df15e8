#pragma once

#include <functional>

namespace freshet::functions {

/// While this lives, functions that wait on its thread call `check` every few milliseconds. It throws to stop them.
/// A thread without one may be running an epoch, so there they refuse to wait.
class Interruption {
 public:
  explicit Interruption(std::function<void()> check);
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// The innermost of this thread, or null.
  static const Interruption* current();

  void check() const { check_(); }

 private:
  std::function<void()> check_;
  const Interruption* outer_;
};

}  // namespace freshet::functions
