#pragma once

#include <cstdint>
#include <utility>

namespace freshet {

/// So many rows, or as much other work, writers can wait for without noticing.
inline constexpr uint64_t kLittleWork = 4096;

/// Catching up beside writers goes in rounds, each of which does what came during the last.
class Rounds {
 public:
  /// False once little is left, or the rounds no longer get clearly shorter.
  bool is_worth_another(uint64_t work) { return work > kLittleWork && work < std::exchange(last_, work) / 4 * 3; }

 private:
  uint64_t last_ = UINT64_MAX;
};

}  // namespace freshet
