#pragma once

// Text on its way to a terminal.

#include <string>
#include <string_view>

namespace freshet::watch {

/// With an escape such as `\n`, `\x1b` or `\u202e` for each character that a terminal would obey or could not show,
/// and for each byte that is not UTF-8. A backslash is doubled.
std::string harmless(std::string_view text);

/// The cells that harmless text takes.
size_t width_of(std::string_view text);

enum class Align : bool { Left, Right };

/// Harmless text in exactly `width` cells: padded, or cut with an ellipsis.
std::string fitted(std::string_view text, size_t width, Align align = Align::Left);

}  // namespace freshet::watch
