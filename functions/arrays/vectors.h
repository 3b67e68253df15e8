#pragma once

// int2vector and oidvector as text: numbers with spaces between them. Both functions may throw.

#include <string>
#include <string_view>

#include "functions/arrays/array.h"

namespace freshet::functions {

Array parse_vector(CallContext& context, TypeId type, std::string_view text);
void print_vector(std::string& out, const Array& vector);

}  // namespace freshet::functions
