#pragma once

#include "engine/statements/execution.h"

namespace freshet {

/// These return the number of rows.
uint64_t run_copy_from(Execution& execution, const planned::CopyFrom& copy);
uint64_t run_copy_to(Execution& execution, const planned::CopyTo& copy);

}  // namespace freshet
