#pragma once

// Bytes as text. The readers throw.

#include <string>
#include <string_view>

#include "functions/function.h"
#include "functions/sql_types.h"

namespace freshet::functions {

inline constexpr std::string_view kHexDigits = "0123456789abcdef";

void append_hex(std::string& out, std::string_view bytes);

/// Reads the hex and the escape format.
Bytea parse_bytea(CallContext& context, std::string_view text);
void print_bytea(std::string& out, std::string_view bytes);

Uuid parse_uuid(CallContext& context, std::string_view text);
void print_uuid(std::string& out, std::string_view bytes);

}  // namespace freshet::functions
