#pragma once

#include <string_view>

#include "functions/result.h"
#include "functions/sql_types.h"

namespace freshet::functions {

/// An assignment to CHARACTER(length), which adds spaces or cuts them off. With no length the text stays as it is.
Result<Bpchar> pad_text(CallContext& context, std::string_view text, int32_t length);

}  // namespace freshet::functions
