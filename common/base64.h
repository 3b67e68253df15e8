#pragma once

// RFC 4648's base64, with no line breaks.

#include <optional>
#include <string>
#include <string_view>

#include "common/arena.h"

namespace freshet {

inline constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void append_base64(std::string& out, std::string_view bytes);

/// Takes both alphabets, with or without padding. The bytes lie in the arena. Gives nothing for other text.
std::optional<std::string_view> decode_base64(std::string_view text, Arena& arena);

}  // namespace freshet
