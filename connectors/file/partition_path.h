#pragma once

#include <string>

#include "common/batch.h"

namespace freshet {

/// Appends "name=value/" for each value of a row of `partition_by`. Whatever the name and the value hold, that is one
/// visible folder with a name of at most 255 plain ASCII bytes, and values with different texts get different folders.
void append_partition_path(std::string& out, const Schema& fields, const Batch& values, size_t row);

}  // namespace freshet
