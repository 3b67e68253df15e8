#pragma once

// From the spelling of a token to its value.

#include <cstddef>
#include <string>
#include <string_view>

namespace freshet::syntax {

constexpr bool is_line_break(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || is_line_break(c); }

/// A quoted name with its quotes undone, or a word in lower case.
std::string name_value(std::string_view token);

/// The value of a whole '', E'' or dollar-quoted token that starts at `position`. Throws on a bad escape.
std::string string_value(std::string_view token, size_t position);

/// A string goes on where only blanks with a line break lie between two quotes. Given the offset after the first
/// quote, returns that of the second, or npos.
size_t find_continuation(std::string_view text, size_t offset);

}  // namespace freshet::syntax
