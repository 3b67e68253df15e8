#pragma once

#include <string>
#include <string_view>

#include "common/batch.h"

namespace freshet {

/// Appends the first `rows` values of a column. It may have no `nulls`.
void append_column(std::string& out, const Column& column, size_t rows);

/// The inverse, into the rows of `column` from `first` on. Long text points into `bytes` or the arena. Throws XX001.
void read_column(std::string_view bytes, const Column& column, size_t first, size_t rows, Arena& arena);

}  // namespace freshet
