#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace freshet {

inline constexpr std::chrono::seconds kLongestRetryAfter{600};

/// The wait that a Retry-After header asks for, in seconds or until a date, up to kLongestRetryAfter. It is 0 if the
/// value is neither.
std::chrono::seconds parse_retry_after(const std::string& value, int64_t now_unix_seconds);

}  // namespace freshet
