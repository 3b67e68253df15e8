#pragma once

// The patterns with which to_char writes numbers.

#include <optional>
#include <string_view>
#include <vector>

#include "functions/result.h"

namespace freshet::functions {

struct NumberPattern {
  enum class Kind : uint8_t { Literal, Digit, Point, Comma, Minus, Plus, Sign, Roman, Ordinal };

  struct Item {
    Kind kind;
    std::string_view text;  ///< Points into the pattern.
  };

  /// What clings to the digits: `-` or a space; S before or after them; PR; nothing, because of MI or SG.
  enum class SignStyle : uint8_t { Plain, Before, After, Brackets, Apart };

  std::vector<Item> items;
  int whole_digits = 0;
  int decimals = 0;
  int shift = 0;                  ///< The digits after V, by which the value moves left.
  std::optional<int> first_zero;  ///< Among the whole digits, the first that shows even a leading zero.
  int kept_decimals = 0;          ///< Up to the last 0, which FM does not drop.
  SignStyle sign = SignStyle::Plain;
  bool has_point = false;
  bool compact = false;
  bool roman = false;
  bool scientific = false;
};

Result<NumberPattern> parse_number_pattern(CallContext& context, std::string_view text);

}  // namespace freshet::functions
