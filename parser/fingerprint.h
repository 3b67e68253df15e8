#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

/// SQL text with its number and string literals lifted out, found in one quick pass with no parser.
struct Fingerprint {
  struct Literal {
    std::string text;     ///< A number as typed, without a sign; a string with its quoting and escapes undone.
    size_t position = 0;  ///< Its byte offset.
  };

  /// Equal for texts that differ only in their literals, where those are of the same kinds: an integer that fits 32
  /// bits, one that fits 64, any other number, or a string.
  std::string shape;
  std::vector<Literal> literals;  ///< In the order of the text: ast::Literal::ordinal indexes this.
  bool holds_password = false;    ///< Then no cache may keep it.
};

/// None if the text is not valid UTF-8 or has a bad token, such as an open quote or comment; parse() then says why.
std::optional<Fingerprint> fingerprint(std::string_view sql);

}  // namespace freshet
