#pragma once

// The branches of text_form.h for date, time, timestamp, timestamptz and interval.

#include <string_view>

#include "functions/function.h"

namespace freshet::functions {

Outcome parse_temporal(CallContext& context, Type type, std::string_view text, void* datum, std::string_view time_zone);

/// Writes at most kMaxPrintedSize bytes, and returns their end.
char* print_temporal(char* out, TypeId type, const void* datum, std::string_view time_zone);

}  // namespace freshet::functions
