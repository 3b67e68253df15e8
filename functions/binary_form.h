#pragma once

// Values in the binary format of PostgreSQL's protocol and of its COPY.

#include <string>
#include <string_view>

#include "common/value.h"
#include "functions/function.h"

namespace freshet {

/// Reads any bytes into `datum`, checking them as parse_datum checks text, and applies the type's modifier as an
/// assignment does. Never gives Outcome::Null. Long text in the result shares `bytes`, or lies in the context's arena.
Outcome receive_datum(CallContext& context, Type type, std::string_view bytes, void* datum) noexcept;

/// The same for one value. Throws.
Value receive_value(Type type, std::string_view bytes);

/// Appends a field as rows and arrays have it: the length in four bytes, then the value. A null `datum` is NULL, whose
/// length is -1. Throws 54000 as append_text does.
void append_binary_field(std::string& out, Type type, const void* datum);

}  // namespace freshet
