#pragma once

// The text forms of the catalogs' scalar types.

#include <string>
#include <string_view>

#include "functions/identifiers/reference.h"
#include "functions/result.h"
#include "functions/sql_types.h"

namespace freshet::functions {

/// A negative number stands for the unsigned one with the same 32 bits.
Result<Oid> parse_oid(CallContext& context, std::string_view text);

/// Takes a number. Throws for a name, which only a cast can look up.
Reference parse_reference(CallContext& context, TypeId type, std::string_view text);

/// As many whole characters as a name holds.
std::string_view clip_name(std::string_view text);

/// The first byte, or the one that a backslash and three octal digits stand for. Bytes beyond ASCII print that way.
Char parse_char(std::string_view text);
void print_char(std::string& out, const Char& value);

}  // namespace freshet::functions
