#include "functions/interruption.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "functions/builtins.h"

namespace freshet::functions {
namespace {

thread_local const Interruption* innermost = nullptr;

Void sleep_seconds(double seconds) {
  using Seconds = std::chrono::duration<double>;
  constexpr double kSecondsBetweenChecks = 0.005;
  const Interruption* interruption = Interruption::current();
  if (interruption == nullptr) throw unsupported("pg_sleep in this place", "Call it in a SELECT.");
  const auto start = std::chrono::steady_clock::now();
  for (double left = seconds; left > 0; left = seconds - Seconds(std::chrono::steady_clock::now() - start).count()) {
    std::this_thread::sleep_for(Seconds(std::min(left, kSecondsBetweenChecks)));
    interruption->check();
  }
  return {};
}

Void sleep_interval(Interval interval) {
  return sleep_seconds(static_cast<double>(interval.span()) / kMicrosPerSecond);
}

}  // namespace

Interruption::Interruption(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(innermost, this)) {}

Interruption::~Interruption() { innermost = outer_; }

const Interruption* Interruption::current() { return innermost; }

void register_sleeping(Registry& registry) {
  registry.add_throwing<sleep_seconds>("pg_sleep").not_immutable();
  registry.add_throwing<sleep_interval>("pg_sleep_for").not_immutable();
}

}  // namespace freshet::functions
