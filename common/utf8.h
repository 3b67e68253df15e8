#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/error.h"

namespace freshet {

/// The offset of the first byte that starts no valid UTF-8 character. A zero byte is invalid, as in PostgreSQL.
std::optional<size_t> find_invalid_utf8(std::string_view text);

/// The 22021 error that names the bytes at `offset`.
Error invalid_utf8(std::string_view text, size_t offset);

constexpr bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// `code` is a Unicode scalar value.
void append_utf8(std::string& out, uint32_t code);

/// These two take valid text.
size_t count_characters(std::string_view text);
std::string_view first_characters(std::string_view text, size_t count);

}  // namespace freshet
