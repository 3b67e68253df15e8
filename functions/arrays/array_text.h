#pragma once

// Arrays as text. Both functions may throw.

#include <string>
#include <string_view>

#include "functions/arrays/array.h"

namespace freshet::functions {

/// `type` is the array's, whose modifier each element is made to fit.
Array parse_array(CallContext& context, Type type, std::string_view text, std::string_view time_zone);
void print_array(std::string& out, const Array& array, std::string_view time_zone);

}  // namespace freshet::functions
