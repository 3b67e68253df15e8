#pragma once

// What text functions share. All text is valid UTF-8.

#include <cstring>
#include <string_view>

#include "common/utf8.h"
#include "functions/result.h"

namespace freshet::functions {

/// Room for `size` bytes in the context's arena. Fails past String::kMaxSize.
Result<char*> allocate_text(CallContext& context, size_t size);

Result<std::string_view> concatenate(CallContext& context, std::string_view a, std::string_view b);

/// An assignment to VARCHAR(length), which may cut off only spaces.
Result<std::string_view> fit_text(CallContext& context, std::string_view text, int32_t length);

/// Like std::string_view::find, but in linear time.
inline size_t find_text(std::string_view text, std::string_view wanted, size_t from = 0) {
  if (wanted.empty()) return from;
  if (wanted.size() > text.size() - from) return std::string_view::npos;
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? std::string_view::npos : static_cast<size_t>(static_cast<const char*>(found) - text.data());
}

/// How often `wanted`, which is not empty, occurs without overlapping.
size_t count_occurrences(std::string_view text, std::string_view wanted);

/// The first character of text that is not empty.
inline std::string_view first_character(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && is_utf8_continuation(text[size])) ++size;
  return text.substr(0, size);
}

inline uint32_t code_point_of(std::string_view character) {
  uint32_t code = static_cast<uint8_t>(character[0]) & (character.size() == 1 ? 0x7fU : 0x7fU >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (static_cast<uint8_t>(byte) & 0x3fU);
  return code;
}

enum class LetterCase : uint8_t { Lower, Upper };

/// Maps one character to one, as the C.UTF-8 locale does.
Result<std::string_view> change_case(CallContext& context, std::string_view text, LetterCase letter_case);

}  // namespace freshet::functions
