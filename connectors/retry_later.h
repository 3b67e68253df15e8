#pragma once

#include <chrono>
#include <utility>

#include "common/error.h"

namespace freshet {

/// A failure with which the other system asked to be left alone. The engine waits at least that long.
struct RetryLater : Error {
  RetryLater(Error error, std::chrono::seconds wait) : Error(std::move(error)), wait(wait) {}

  std::chrono::seconds wait;
};

}  // namespace freshet
