#pragma once

// Booleans and numbers as text.

#include <concepts>
#include <string_view>

#include "functions/result.h"

namespace freshet::functions {

/// Room for any value that is not text. Each `print` writes at `out` and returns the end.
inline constexpr size_t kMaxPrintedSize = 96;

char* print(char* out, bool value);
char* print(char* out, int64_t value);
char* print(char* out, float value);
char* print(char* out, double value);
char* print(char* out, const Decimal& value);

Result<bool> parse_bool(CallContext& context, std::string_view text);

template <std::integral T>
Result<T> parse_integer(CallContext& context, std::string_view text);

template <std::floating_point T>
Result<T> parse_float(CallContext& context, std::string_view text);

/// Rounds to the scale of `type`, if it has one, however many digits the text has.
Result<Decimal> parse_decimal(CallContext& context, std::string_view text, Type type);

Result<Decimal> float_to_decimal(CallContext& context, double value, int significant_digits);

}  // namespace freshet::functions
