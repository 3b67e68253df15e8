#pragma once

// Pieces that the readers of values share. They know only ASCII, whatever the locale.

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "common/ascii.h"

namespace freshet::functions {

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr std::string_view trim_spaces(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The value of a run of digits, or the greatest int64_t if it is greater.
constexpr int64_t saturated_value(std::string_view digits) {
  int64_t value = 0;
  for (const char digit : digits) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit - '0', &value)) {
      return INT64_MAX;
    }
  }
  return value;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  /// A zero past the end.
  char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_while(auto&& test) {
    return take(static_cast<size_t>(std::ranges::find_if_not(rest_, test) - rest_.begin()));
  }
  std::string_view digits() { return take_while(is_digit); }
  std::string_view letters() { return take_while(is_letter); }

  bool accept(char c) {
    if (done() || rest_.front() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Takes a sign if there is one, and says whether it was a minus.
  bool minus() { return !accept('+') && accept('-'); }

 private:
  std::string_view rest_;
};

}  // namespace freshet::functions
