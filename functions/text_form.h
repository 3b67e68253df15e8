#pragma once

// Values as PostgreSQL reads and prints them, with DateStyle ISO and IntervalStyle postgres.

#include <string>
#include <string_view>

#include "common/value.h"
#include "functions/function.h"

namespace freshet {

/// Reads valid UTF-8 into `datum` and applies the type's modifier as an assignment does. Never gives Outcome::Null.
/// Long text in the result shares the bytes of `text`, or lies in the context's arena.
Outcome parse_datum(CallContext& context, Type type, std::string_view text, void* datum,
                    std::string_view time_zone = "UTC") noexcept;

/// The same for one value. Throws.
Value parse_value(Type type, std::string_view text, std::string_view time_zone = "UTC");

/// `datum` is not null. Throws 54000 for a jsonb value or an array whose text is too long.
void append_text(std::string& out, Type type, const void* datum, std::string_view time_zone = "UTC");

/// The same for a type that holds no bytes. Writes at most kMaxPrintedSize bytes, and returns their end.
char* print_plain(char* out, TypeId type, const void* datum, std::string_view time_zone);

/// For messages: NULL gives "null".
std::string to_text(const Value& value);

}  // namespace freshet
