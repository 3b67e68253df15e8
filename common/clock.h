#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace freshet {

/// Gives microseconds since 1970-01-01 UTC. Tests pass their own, so that they never sleep.
using Clock = std::function<int64_t()>;

inline int64_t system_time() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace freshet
