#pragma once

#include <string>

#include "common/utf8.h"

namespace freshet {

/// A message that may quote another system's bytes, with a question mark for each that text cannot hold.
inline std::string as_valid_text(std::string text) {
  size_t checked = 0;
  while (const auto bad = find_invalid_utf8(std::string_view(text).substr(checked))) text[checked += *bad] = '?';
  return text;
}

/// An error on one line, with all its parts.
inline std::string describe_error(const Error& error) {
  std::string text = error.message;
  for (const std::string* part : {&error.detail, &error.hint}) {
    if (!part->empty()) text += (text.ends_with('.') ? " " : ". ") + *part;
  }
  return as_valid_text(std::move(text));
}

}  // namespace freshet
