#pragma once

// The parts of a pattern that match one character. Results are in RE2's syntax, and all of these may throw.

#include <string>
#include <string_view>

#include "common/error.h"
#include "functions/regex/translation.h"
#include "functions/scanner.h"

namespace freshet::functions {

/// 2201B.
Error invalid_regex(std::string_view reason);

/// Matches exactly this character. It holds only letters, digits, a backslash and braces.
std::string regex_literal(uint32_t code);

uint32_t take_code_point(Scanner& scanner);

/// These read on from after the backslash, and from after the opening bracket.
std::string translate_escape(Scanner& scanner, const RegexOptions& options);
std::string translate_brackets(Scanner& scanner, const RegexOptions& options);

}  // namespace freshet::functions
