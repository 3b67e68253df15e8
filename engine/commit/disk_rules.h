#pragma once

#include "engine/commit/record.h"

namespace freshet {

/// Whether DDL brings rows or state. A full disk refuses such, and allows the rest, since it may be what frees space.
bool adds_data(const Record& record, const Catalog& catalog);

}  // namespace freshet
