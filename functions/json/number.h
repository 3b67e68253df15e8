#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace freshet::functions::json {

/// A number in a document: 0.digits * 10^exponent, shown with `scale` decimals. It may be far wider than a NUMERIC.
struct Number {
  static constexpr int kMaxDigits = 16'383;  ///< On each side of the point.

  /// `text` has the syntax of JSON. Throws 22003 beyond the limit.
  static Number parse(std::string_view text);

  /// Reads what encode() wrote, and gives it the least scale.
  static Number decode(std::string_view bytes);
  void encode(std::string& out) const;

  void print(std::string& out) const;
  int least_scale() const { return std::max(0, static_cast<int>(digits.size()) - exponent); }

  bool negative = false;
  std::string digits;  ///< With no zero at either end, so none for 0.
  int exponent = 0;
  int scale = 0;
};

}  // namespace freshet::functions::json
