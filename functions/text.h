#pragma once

// What text functions share. All text is valid UTF-8.

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "common/utf8.h"
#include "functions/result.h"

namespace freshet::functions {

/// Room for `size` bytes in the context's arena. Fails past String::kMaxSize.
Result<char*> allocate_text(CallContext& context, size_t size);

/// A copy of `text` in the context's arena.
Result<std::string_view> copy_text(CallContext& context, std::string_view text);

Result<std::string_view> concatenate(CallContext& context, std::string_view a, std::string_view b);

/// Throws 54000 if `out` would pass String::kMaxSize.
void append_within_limit(std::string& out, std::string_view text);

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

/// Writes up to four bytes, and returns their end.
char* encode_character(char* out, uint32_t code);

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<uint8_t>(c) < 0x80; });
}

/// Title is upper case at the start of each run of letters and digits, and lower case elsewhere.
enum class LetterCase : uint8_t { Lower, Upper, Title };

/// Maps one character to one, as the C.UTF-8 locale does.
Result<std::string_view> change_case(CallContext& context, std::string_view text, LetterCase letter_case);

}  // namespace freshet::functions
