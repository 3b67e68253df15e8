#pragma once

// From PostgreSQL's advanced regular expressions to RE2's syntax.

#include <string>
#include <string_view>

namespace freshet::functions {

struct RegexOptions {
  bool ignore_case = false;
  bool literal = false;
  bool expanded = false;          ///< White space and comments in the pattern mean nothing.
  bool stops_at_newline = false;  ///< `.` and `[^...]` do not match one.
  bool line_anchors = false;      ///< `^` and `$` match at each line.
  bool ascii_text = false;        ///< Classes may leave out other characters, which makes programs far smaller.

  /// Applies a flag such as `i`, and says whether it is one. Throws 0A000 for another flavour of syntax.
  bool set(char flag);

  bool operator==(const RegexOptions&) const = default;
};

struct TranslatedRegex {
  std::string pattern;

  /// Empty if the longest match wins. Otherwise the shortest does, and this is `pattern` with no greedy quantifier.
  std::string lazy_pattern;
};

/// Throws 2201B for a mistake, and 0A000 for what has no linear-time matcher.
TranslatedRegex translate_regex(std::string_view pattern, RegexOptions options);

}  // namespace freshet::functions
