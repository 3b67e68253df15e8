#pragma once

// What a fuzz target defines and uses. It includes this once.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "common/error.h"

namespace freshet::fuzz {

/// May refuse the input with an Error. Any other exception is a finding.
void run(std::string_view input);

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s.\n", property);
  std::abort();
}

}  // namespace freshet::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    freshet::fuzz::run({reinterpret_cast<const char*>(data), size});
  } catch (const freshet::Error& error) {
    freshet::fuzz::require(error.code != freshet::sqlstate::kInternalError, "bad input is blamed on the client");
  }
  return 0;
}
