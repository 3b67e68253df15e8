#include "connectors/webhook/retry_after.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>

namespace freshet {

std::chrono::seconds parse_retry_after(const std::string& value, int64_t now_unix_seconds) {
  int64_t seconds = 0;
  if (value.find_first_not_of("0123456789") == std::string::npos) {
    seconds = std::strtoll(value.c_str(), nullptr, 10);  // Saturates.
  } else if (std::tm date{}; ::strptime(value.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) != nullptr) {
    seconds = ::timegm(&date) - now_unix_seconds;
  }
  return std::clamp(std::chrono::seconds(seconds), std::chrono::seconds(0), kLongestRetryAfter);
}

}  // namespace freshet
