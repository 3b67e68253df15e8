#pragma once

#include "engine/writes/modification.h"

namespace freshet {

/// Writes and reports the rows of an INSERT with ON CONFLICT.
void upsert(Modification& change, const planned::Insert& insert);

}  // namespace freshet
