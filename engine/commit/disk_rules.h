#pragma once

#include "engine/commit/record.h"

namespace freshet {

/// Throws 53100 if the disk is down to its reserve, and 53200 if state that cannot spill fills the memory budget.
void require_room_for_data(const DiskSpace& space);

/// Whether DDL brings rows or state. A full disk refuses such, and allows the rest, since it may be what frees space.
bool adds_data(const Record& record, const Catalog& catalog);

}  // namespace freshet
